import type {
  ContentBlockParam,
  MessageCreateParamsStreaming,
  TextBlockParam,
  ThinkingConfigParam,
} from '@anthropic-ai/sdk/resources/messages';
import { EventStreamReader } from '../../event-stream-reader.ts';
import type { ChatMessage } from '../../messages.ts';
import { readProviderData } from '../../provider-data.ts';
import { createAnthropicClient } from '../../sdk-clients.ts';
import { toValidArguments } from '../../tool-arguments.ts';
import type { ChatProtocol, Prompt, ProtocolRequest } from '../chat-protocol.ts';
import { MessageAssembler } from './assembler.ts';

interface Turn {
  role: 'user' | 'assistant';
  content: ContentBlockParam[];
}

/** Claude 4.5 and earlier take a token budget instead of adaptive thinking. */
const manualThinkingModel = /claude-(3|\w+-4(-[0-5]\b|-\d{8}|$))/;

export const anthropicProtocol: ChatProtocol = {
  getOptionalFields: (prompt) => ({ thinking: getThinking(prompt) }),
  async send(request, connection) {
    const client = await createAnthropicClient(connection);
    return client.messages.create(buildBody(request)).asResponse();
  },
  createReader: (builder) => new EventStreamReader(new MessageAssembler(builder)),
};

/** The protocol requires an output limit, and it includes thinking. */
function getMaxTokens({ endpoint: { extraBody, contextTokens = Infinity } }: Prompt): number {
  return Number(extraBody.max_tokens) || Math.min(16_384, Math.floor(contextTokens / 4));
}

function getThinking(prompt: Prompt): ThinkingConfigParam {
  if (!prompt.enableThinking) return { type: 'disabled' };
  if (!manualThinkingModel.test(prompt.endpoint.name))
    return { type: 'adaptive', display: 'summarized' };
  return { type: 'enabled', budget_tokens: Math.max(1024, Math.floor(getMaxTokens(prompt) / 2)) };
}

function buildBody(request: ProtocolRequest): MessageCreateParamsStreaming {
  const { endpoint, messages, tools, source } = request;
  const system = messages.flatMap(({ role, content }) =>
    role === 'system' ? toTextBlocks(content) : [],
  );
  const turns = toTurns(messages, source);
  // The first breakpoint caches the tools and rules across questions, the second a run's history.
  for (const block of [system.at(-1), turns.at(-1)?.content.at(-1)]) {
    if (block?.type === 'text' || block?.type === 'tool_result')
      block.cache_control = { type: 'ephemeral' };
  }
  return {
    stream: true,
    max_tokens: getMaxTokens(request),
    ...request.optionalFields,
    ...endpoint.extraBody,
    model: endpoint.name,
    ...(system.length > 0 && { system }),
    messages: turns,
    ...(tools?.length && {
      tools: tools.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: { ...parameters, type: 'object' },
      })),
    }),
  };
}

/** Merges consecutive messages of one role: the results of parallel calls must share a turn. */
function toTurns(messages: ChatMessage[], source: string): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = toBlocks(message, source);
    const previous = turns.at(-1);
    if (previous?.role === role) previous.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return turns;
}

function toBlocks(message: ChatMessage, source: string): ContentBlockParam[] {
  switch (message.role) {
    case 'system':
      return [];
    case 'user':
      return toTextBlocks(message.content);
    case 'tool':
      return [
        {
          type: 'tool_result',
          tool_use_id: toToolUseId(message.toolCallId),
          content: message.content,
        },
      ];
    case 'assistant':
      return (
        structuredClone(readProviderData<ContentBlockParam[]>(message, source)) ?? [
          ...toTextBlocks(message.content),
          ...(message.toolCalls ?? []).map(({ id, name, arguments: json }) => ({
            type: 'tool_use' as const,
            id: toToolUseId(id),
            name,
            input: JSON.parse(toValidArguments(json)),
          })),
        ]
      );
  }
}

/** A blank text block is rejected. */
function toTextBlocks(text: string): TextBlockParam[] {
  return text.trim() ? [{ type: 'text', text }] : [];
}

/** Another provider's id can contain characters that this protocol rejects. */
function toToolUseId(id: string): string {
  return id.replace(/[^\w-]/g, '_');
}
