import type {
  ResponseCreateParamsStreaming,
  ResponseInputItem,
} from 'openai/resources/responses/responses';
import type { Reasoning, ReasoningEffort } from 'openai/resources/shared';
import { EventStreamReader } from '../../event-stream-reader.ts';
import type { ChatMessage } from '../../messages.ts';
import { readProviderData } from '../../provider-data.ts';
import { createOpenAiClient } from '../../sdk-clients.ts';
import { toValidArguments } from '../../tool-arguments.ts';
import type { ChatProtocol, ProtocolRequest } from '../chat-protocol.ts';
import { ResponseAssembler } from './assembler.ts';

/** Includes the Chat Completions names that this protocol spells differently. */
interface ExtraBody {
  max_tokens?: number;
  max_completion_tokens?: number;
  reasoning_effort?: ReasoningEffort;
  reasoning?: Reasoning;
}

export const responsesProtocol: ChatProtocol = {
  getOptionalFields: ({ enableThinking }) => ({
    include: ['reasoning.encrypted_content'],
    ...(enableThinking && { reasoning: { effort: 'medium', summary: 'auto' } }),
  }),
  async send(request, connection) {
    const client = await createOpenAiClient(connection);
    return client.responses.create(buildBody(request)).asResponse();
  },
  createReader: (builder) => new EventStreamReader(new ResponseAssembler(builder)),
};

function buildBody({
  endpoint,
  messages,
  tools,
  source,
  optionalFields,
}: ProtocolRequest): ResponseCreateParamsStreaming {
  const {
    max_tokens,
    max_completion_tokens,
    reasoning_effort: effort,
    ...extraBody
  }: ExtraBody = endpoint.extraBody;
  return {
    stream: true,
    // The provider stores nothing, so every request carries the whole conversation.
    store: false,
    max_output_tokens: max_completion_tokens ?? max_tokens,
    ...optionalFields,
    ...(effort && { reasoning: { ...(optionalFields.reasoning as Reasoning), effort } }),
    ...extraBody,
    model: endpoint.name,
    input: messages.flatMap((message) => toInputItems(message, source)),
    ...(tools?.length && {
      // Strict mode, the default, would make every optional parameter required.
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        name,
        description,
        parameters,
        strict: false,
      })),
    }),
  };
}

function toInputItems(message: ChatMessage, source: string): ResponseInputItem[] {
  const { role, content } = message;
  if (role === 'tool')
    return [{ type: 'function_call_output', call_id: message.toolCallId, output: content }];
  if (role !== 'assistant') return [{ type: 'message', role, content }];
  const calls = (message.toolCalls ?? []).map(
    ({ id, name, arguments: json }): ResponseInputItem => ({
      type: 'function_call',
      call_id: id,
      name,
      arguments: toValidArguments(json),
    }),
  );
  return (
    readProviderData<ResponseInputItem[]>(message, source) ??
    (content ? [{ type: 'message', role, content }, ...calls] : calls)
  );
}
