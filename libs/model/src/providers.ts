/** How one provider departs from the plain OpenAI protocol. */
export interface Provider {
  /** Its `gen_ai.provider.name`. */
  name: string;
  /** The body fields that turn thinking on or off. */
  getThinkingFields(on: boolean, model: string, hasTools: boolean): Record<string, unknown>;
  /** While thinking, it refuses an assistant turn that has no `reasoning_content`. */
  requiresReasoning?: boolean;
  /** The most texts that one embedding request may hold, where that is unusually few. */
  embeddingBatch?: number;
  /** It rejects a tool call that has no thought signature. */
  requiresSignature?: boolean;
  /** It takes the key in the `api-key` header. */
  isAzure?: boolean;
}

interface KnownProvider extends Provider {
  host?: RegExp;
  codes: string[];
}

const knownProviders: KnownProvider[] = [
  {
    name: 'openai',
    host: /^(\w+\.)?api\.openai\.com$/,
    // People give the code `openai` to any compatible endpoint, so only the host counts.
    codes: [],
    getThinkingFields: getOpenAiEffort,
  },
  {
    name: 'azure.ai.openai',
    host: /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/,
    codes: ['azure'],
    getThinkingFields: getOpenAiEffort,
    isAzure: true,
  },
  {
    name: 'anthropic',
    host: /^api\.anthropic\.com$/,
    codes: ['anthropic'],
    getThinkingFields: () => ({}),
  },
  {
    name: 'zhipu',
    host: /^(open\.bigmodel\.cn|api\.z\.ai)$/,
    codes: ['zhipu', 'zai'],
    // GLM thinks by default, and from 5.3 on its thinking can only be reduced.
    getThinkingFields: (on, model) =>
      !on && /^glm-(5\.[3-9]|[6-9])/i.test(model)
        ? { reasoning_effort: 'low' }
        : { thinking: { type: on ? 'enabled' : 'disabled' } },
  },
  {
    name: 'deepseek',
    host: /^api\.deepseek\.com$/,
    codes: ['deepseek'],
    getThinkingFields: (on) => ({ thinking: { type: on ? 'enabled' : 'disabled' } }),
    requiresReasoning: true,
  },
  {
    name: 'qwen',
    host: /^dashscope[\w-]*\.aliyuncs\.com$|\.maas\.aliyuncs\.com$/,
    codes: ['qwen', 'qianwen', 'dashscope', 'alibailian'],
    getThinkingFields: (on) => ({ enable_thinking: on }),
    embeddingBatch: 10,
  },
  {
    name: 'gcp.gemini',
    host: /^generativelanguage\.googleapis\.com$/,
    codes: ['gemini', 'google'],
    requiresSignature: true,
    // Most Gemini models cannot stop thinking; the switch decides whether the thoughts are shown.
    getThinkingFields: (on) =>
      on ? { extra_body: { google: { thinking_config: { include_thoughts: true } } } } : {},
  },
  {
    name: 'ollama',
    host: /:11434$|^ollama\.com$/,
    codes: ['ollama'],
    // A model that can think does so unasked, and one that cannot refuses any other effort.
    getThinkingFields: (on) => (on ? {} : { reasoning_effort: 'none' }),
  },
  {
    name: 'vllm',
    codes: ['vllm', 'sglang', 'llamacpp'],
    // Qwen's and Gemma's templates read the first name, DeepSeek's and Granite's the second.
    getThinkingFields: (on) => ({ chat_template_kwargs: { enable_thinking: on, thinking: on } }),
  },
];

const otherProvider: Provider = {
  name: 'openai_compatible',
  getThinkingFields: (on) => (on ? { enable_thinking: true } : {}),
};

/** The host goes first: a DeepSeek model that Alibaba serves takes Alibaba's parameters. */
export function findProvider(url: URL, providerCode: string): Provider {
  const code = providerCode.toLowerCase();
  return (
    knownProviders.find(({ host }) => host?.test(url.host)) ??
    knownProviders.find(({ codes }) => codes.includes(code)) ??
    otherProvider
  );
}

function getOpenAiEffort(on: boolean, model: string, hasTools: boolean): Record<string, unknown> {
  // From GPT-5.4 on, this protocol allows tools or reasoning, but not both.
  if (hasTools && /^gpt-5\.[4-9]/.test(model)) return { reasoning_effort: 'none' };
  return on && /^(o\d|gpt-[5-9])/.test(model) ? { reasoning_effort: 'medium' } : {};
}
