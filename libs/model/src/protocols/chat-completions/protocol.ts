import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { EventStreamReader } from '../../event-stream-reader.ts';
import { createOpenAiClient } from '../../sdk-clients.ts';
import type { ChatProtocol, ProtocolRequest } from '../chat-protocol.ts';
import { CompletionAssembler } from './assembler.ts';
import { toWireMessage } from './messages.ts';

export const chatCompletionsProtocol: ChatProtocol = {
  getOptionalFields: ({ endpoint, enableThinking, tools }, provider) => ({
    ...provider.getThinkingFields(enableThinking, endpoint.name, Boolean(tools?.length)),
    ...(endpoint.extraBody.stream !== false && { stream_options: { include_usage: true } }),
  }),
  async send(request, connection) {
    const client = await createOpenAiClient(connection);
    return client.chat.completions.create(buildBody(request)).asResponse();
  },
  createReader: (builder, detectOllama) =>
    new EventStreamReader(new CompletionAssembler(builder, detectOllama)),
};

function buildBody(request: ProtocolRequest): ChatCompletionCreateParamsStreaming {
  const { endpoint, tools, enableThinking, provider, source } = request;
  const messages = request.messages
    .map((message) => toWireMessage(message, source))
    .map((message) => (provider.requiresSignature ? addSignature(message) : message));
  return {
    stream: true,
    ...request.optionalFields,
    ...endpoint.extraBody,
    model: endpoint.name,
    messages: enableThinking && provider.requiresReasoning ? messages.map(addReasoning) : messages,
    ...(tools?.length && {
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      })),
    }),
  };
}

/** Gemini accepts this placeholder on a call that another model made. */
function addSignature(message: ChatCompletionMessageParam): ChatCompletionMessageParam {
  if (message.role !== 'assistant' || !message.tool_calls) return message;
  const extra_content = { google: { thought_signature: 'skip_thought_signature_validator' } };
  const toolCalls = message.tool_calls.map((call, index) =>
    index === 0 ? { extra_content, ...call } : call,
  );
  return { ...message, tool_calls: toolCalls };
}

/** Stored history has no reasoning, and an empty string can count as a missing field. */
function addReasoning(
  message: ChatCompletionMessageParam & { reasoning_content?: string },
): typeof message {
  if (message.role !== 'assistant' || message.reasoning_content) return message;
  return { ...message, reasoning_content: ' ' };
}
