import type { ModelEndpoint } from '@tallybus/contracts/model';
import type { ChatRequest, Message, Options } from 'ollama';
import { replacePathSuffix } from '../../endpoint-url.ts';
import type { ChatMessage } from '../../messages.ts';
import { readProviderData } from '../../provider-data.ts';
import { toValidArguments } from '../../tool-arguments.ts';
import { fetchJson } from '../../transport.ts';
import type { ChatProtocol, ProtocolRequest } from '../chat-protocol.ts';
import { OllamaReader } from './reader.ts';

/** Includes the Chat Completions names that this protocol takes in `options` or `think`. */
interface ExtraBody
  extends Partial<
    Pick<Options, 'temperature' | 'top_p' | 'seed' | 'frequency_penalty' | 'presence_penalty'>
  > {
  stop?: string | string[];
  max_tokens?: number;
  reasoning_effort?: 'none' | 'low' | 'medium' | 'high';
  options?: Partial<Options>;
}

/** Ollama allocates memory for the whole window, so the default is below most models' maximum. */
const defaultContextTokens = 16_384;

export const ollamaProtocol: ChatProtocol = {
  // A model that can think does so by default, and one that cannot rejects `think: true`.
  getOptionalFields: ({ enableThinking }) => (enableThinking ? {} : { think: false }),
  send: (request, connection) =>
    fetchJson(connection, getOllamaUrl(connection.baseUrl, 'chat'), buildBody(request)),
  createReader: (builder) => new OllamaReader(builder),
};

export function getOllamaUrl(baseUrl: URL, operation: string): URL {
  return replacePathSuffix(baseUrl, /(\/v1|\/api)?$/, `/api/${operation}`);
}

/** The request's `num_ctx`. */
export function getOllamaContextTokens({ contextTokens, extraBody }: ModelEndpoint): number {
  return (
    contextTokens ?? (Number((extraBody as ExtraBody).options?.num_ctx) || defaultContextTokens)
  );
}

function buildBody(request: ProtocolRequest): ChatRequest & { truncate: false; shift: false } {
  const { endpoint, messages, tools, source } = request;
  const {
    temperature,
    top_p,
    seed,
    frequency_penalty,
    presence_penalty,
    stop,
    max_tokens,
    reasoning_effort: effort,
    options,
    ...extraBody
  }: ExtraBody = endpoint.extraBody;
  return {
    stream: true,
    ...request.optionalFields,
    ...(effort && { think: effort === 'none' ? false : effort }),
    ...extraBody,
    model: endpoint.name,
    messages: toWireMessages(messages, source),
    ...(tools?.length && {
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      })),
    }),
    options: {
      temperature,
      top_p,
      seed,
      frequency_penalty,
      presence_penalty,
      stop: typeof stop === 'string' ? [stop] : stop,
      num_predict: max_tokens,
      ...options,
      num_ctx: getOllamaContextTokens(endpoint),
    },
    // By default Ollama drops whatever does not fit `num_ctx`, and reports success.
    truncate: false,
    shift: false,
  };
}

function toWireMessages(messages: ChatMessage[], source: string): Message[] {
  const toolNames = new Map<string, string>();
  return messages.map((message) => {
    const { role, content } = message;
    if (role === 'tool') return { role, content, tool_name: toolNames.get(message.toolCallId) };
    if (role !== 'assistant') return { role, content };
    for (const { id, name } of message.toolCalls ?? []) toolNames.set(id, name);
    const tool_calls = message.toolCalls?.map(({ name, arguments: json }) => ({
      function: { name, arguments: JSON.parse(toValidArguments(json)) },
    }));
    return { role, content, thinking: readProviderData<string>(message, source), tool_calls };
  });
}
