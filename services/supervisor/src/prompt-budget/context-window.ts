import type { ModelEndpoint } from '@tallybus/contracts/model';
import { ContextOverflowError } from '@tallybus/model/errors';
import { listModels } from '@tallybus/model/list-models';
import type { ChatTool } from '@tallybus/model/messages';
import { getContextTokens } from '@tallybus/model/protocol';
import { LRUCache } from 'lru-cache';
import type { Run } from '../run/run.ts';
import { countPromptTokens, fitPrompt } from './fit-prompt.ts';
import type { Prompt } from './prompt.ts';

const maxOverflowRetries = 6;
/** Applied to a rejected prompt's size when the error gives no token counts. */
const blindReductionFactor = 0.6;
const maxDefaultReplyTokens = 4096;
const listTimeoutMs = 5000;

/** Context windows that endpoints have stated. They expire, since a server can be reconfigured. */
const learnedWindows = new LRUCache<string, number>({ max: 1000, ttl: 10 * 60_000 });

interface PromptRequest {
  endpoint: ModelEndpoint;
  prompt: Prompt;
  tools: ChatTool[];
}

/** Calls `send` with a prompt that fits the context window, and with a smaller one after an overflow. */
export async function sendWithinContext<Reply>(
  run: Run,
  { endpoint, prompt: full, tools }: PromptRequest,
  send: (prompt: Prompt) => Promise<Reply>,
): Promise<Reply> {
  const cacheKey = JSON.stringify([run.job.identity.tenantId, endpoint]);
  let contextTokens = learnedWindows.get(cacheKey) ?? getContextTokens(endpoint);
  let maxTokens = getPromptBudget(run, endpoint, contextTokens);
  let rejected: { tokens: number; error: ContextOverflowError } | undefined;

  for (let retryCount = 0; ; retryCount++) {
    const isLimited = maxTokens < Infinity;
    const prompt = isLimited ? await fitPrompt(run, full, tools, maxTokens) : full;
    const tokens = isLimited ? countPromptTokens(run, prompt, tools) : 0;
    if (tokens > (contextTokens ?? Infinity) || tokens >= (rejected?.tokens ?? Infinity)) {
      const promptTokens = rejected?.tokens === tokens ? rejected.error.promptTokens : undefined;
      throw createOverflowError(endpoint, contextTokens, promptTokens ?? tokens);
    }
    try {
      return await send(prompt);
    } catch (error) {
      if (!(error instanceof ContextOverflowError) || retryCount === maxOverflowRetries)
        throw error;
      rejected = { tokens: countPromptTokens(run, prompt, tools), error };
      const statedTokens =
        error.contextTokens ?? contextTokens ?? (await fetchContextTokens(run, endpoint));
      if (statedTokens && statedTokens < (contextTokens ?? Infinity)) {
        contextTokens = statedTokens;
        learnedWindows.set(cacheKey, statedTokens);
      }
      // The endpoint's own count corrects the estimate for its tokenizer.
      const scale = Math.min(1, rejected.tokens / (error.promptTokens ?? rejected.tokens));
      const budget = getPromptBudget(run, endpoint, contextTokens) * scale;
      maxTokens = Math.floor(
        budget < rejected.tokens ? budget : rejected.tokens * blindReductionFactor,
      );
    }
  }
}

async function fetchContextTokens(run: Run, endpoint: ModelEndpoint): Promise<number | undefined> {
  const models = await listModels({
    endpoint,
    openSecret: (sealed) => run.supervisor.store.secrets.open(sealed),
    signal: AbortSignal.any([run.signal, AbortSignal.timeout(listTimeoutMs)]),
  }).catch(() => run.signal.throwIfAborted());
  return models?.find(({ name }) => name === endpoint.name)?.contextTokens;
}

/** The context window, less the tokens reserved for the reply. */
function getPromptBudget(
  { job }: Run,
  { extraBody }: ModelEndpoint,
  contextTokens = Infinity,
): number {
  if (contextTokens === Infinity) return Infinity;
  const configuredTokens = Number(
    extraBody.max_tokens ?? extraBody.max_completion_tokens ?? extraBody.max_output_tokens,
  );
  const replyTokens =
    configuredTokens > 0
      ? Math.min(configuredTokens, contextTokens / 2)
      : Math.min(maxDefaultReplyTokens, contextTokens / (job.enableThinking ? 4 : 8));
  return Math.floor(contextTokens - replyTokens);
}

function createOverflowError(
  { name }: ModelEndpoint,
  contextTokens: number | undefined,
  promptTokens: number,
): ContextOverflowError {
  const limit = contextTokens ? ` of ${contextTokens} tokens` : '';
  return new ContextOverflowError(
    `The instructions and the question need about ${promptTokens} tokens, and do not fit the context window${limit} of the model ${name}. Shorten the question or the agent's instructions, or use a model with a larger context window (contextTokens).`,
    { contextTokens, promptTokens },
  );
}
