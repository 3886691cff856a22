import type { ModelEndpoint } from '@tallybus/contracts/model';
import type { ChatMessage, ChatTool } from '../messages.ts';
import type { Provider } from '../providers.ts';
import type { Completion, ReplyBuilder } from '../reply-builder.ts';
import type { BodyReader, Connection } from '../transport.ts';

export type Fields = Record<string, unknown>;

export interface Prompt {
  endpoint: ModelEndpoint;
  messages: ChatMessage[];
  tools?: ChatTool[];
  enableThinking: boolean;
}

export interface ProtocolRequest extends Prompt {
  provider: Provider;
  /** Selects the provider data that may be sent. */
  source: string;
  optionalFields: Fields;
}

/** The conversion between provider-neutral messages and one wire format. */
export interface ChatProtocol {
  /** Body fields that are dropped if the endpoint rejects them by name. */
  getOptionalFields(prompt: Prompt, provider: Provider): Fields;
  send(request: ProtocolRequest, connection: Connection): Promise<Response>;
  /** With `detectOllama`, a response of Ollama's compatible API throws `OllamaDetectedError`. */
  createReader(builder: ReplyBuilder, detectOllama: boolean): BodyReader<Completion>;
}
