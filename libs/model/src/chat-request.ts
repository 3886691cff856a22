import type { ModelProtocol } from '@tallybus/contracts/model';
import { LRUCache } from 'lru-cache';
import type { ModelApiError } from './api-errors.ts';
import { isProtocolAssumed, learnProtocol, selectProtocol } from './protocol.ts';
import { anthropicProtocol } from './protocols/anthropic/protocol.ts';
import { chatCompletionsProtocol } from './protocols/chat-completions/protocol.ts';
import type { ChatProtocol, Fields, Prompt } from './protocols/chat-protocol.ts';
import { ollamaProtocol } from './protocols/ollama/protocol.ts';
import { responsesProtocol } from './protocols/responses/protocol.ts';
import { getDataSource } from './provider-data.ts';
import type { Provider } from './providers.ts';
import { type Completion, ReplyBuilder } from './reply-builder.ts';
import type { TextListener } from './think-tags.ts';
import type { BodyReader, Connection } from './transport.ts';

const protocols: Record<ModelProtocol, ChatProtocol> = {
  'chat-completions': chatCompletionsProtocol,
  responses: responsesProtocol,
  anthropic: anthropicProtocol,
  ollama: ollamaProtocol,
};

const maxProtocolChanges = 2;

/** The optional fields that an endpoint accepted after it rejected others. */
const acceptedFields = new LRUCache<string, Fields>({ max: 1000, ttl: 3_600_000 });

/** A chat request whose protocol and optional fields adapt to the endpoint's errors. */
export class ChatRequest {
  protocol: ModelProtocol;
  readonly #prompt: Prompt;
  readonly #provider: Provider;
  readonly #wasAssumed: boolean;
  #optionalFields: Fields;
  #hasChangedFields = false;
  #hasDisabledEffort = false;
  #omitsProviderData = false;
  #protocolChangeCount = 0;

  constructor(prompt: Prompt, provider: Provider) {
    this.#prompt = prompt;
    this.#provider = provider;
    this.protocol = selectProtocol(prompt.endpoint);
    this.#wasAssumed = isProtocolAssumed(prompt.endpoint);
    this.#optionalFields = this.#getOptionalFields();
  }

  send(connection: Connection): Promise<Response> {
    const source = this.#omitsProviderData
      ? ''
      : getDataSource(this.protocol, this.#prompt.endpoint);
    const request = {
      ...this.#prompt,
      provider: this.#provider,
      source,
      optionalFields: this.#optionalFields,
    };
    return protocols[this.protocol].send(request, connection);
  }

  createReader(listener: TextListener): { builder: ReplyBuilder; reader: BodyReader<Completion> } {
    const { endpoint } = this.#prompt;
    const builder = new ReplyBuilder(listener, getDataSource(this.protocol, endpoint));
    const detectOllama = this.#wasAssumed && this.#protocolChangeCount === 0;
    return { builder, reader: protocols[this.protocol].createReader(builder, detectOllama) };
  }

  /** Changes what `error` rejects, and returns whether there was anything to change. */
  adapt(error: ModelApiError): boolean {
    if (this.#omitProviderData(error) || this.#changeProtocol(error)) return true;
    const fields = this.#disableEffort(error) ?? this.#omitRejectedFields(error);
    if (!fields) return false;
    this.#optionalFields = fields;
    this.#hasChangedFields = true;
    return true;
  }

  /** Only a success shows that the change helped: an error may merely have quoted the prompt. */
  recordSuccess(): void {
    if (this.#hasChangedFields) acceptedFields.set(this.#getCacheKey(), this.#optionalFields);
  }

  #getCacheKey(): string {
    const { endpoint, enableThinking, tools } = this.#prompt;
    const { url, name, providerCode, sealedKey, extraBody } = endpoint;
    return [
      this.protocol,
      url,
      name,
      providerCode,
      sealedKey,
      enableThinking,
      Boolean(tools?.length),
      extraBody.stream !== false,
    ].join();
  }

  #getOptionalFields(): Fields {
    return (
      acceptedFields.get(this.#getCacheKey()) ??
      protocols[this.protocol].getOptionalFields(this.#prompt, this.#provider)
    );
  }

  #changeProtocol(error: ModelApiError): boolean {
    if (this.#protocolChangeCount >= maxProtocolChanges) return false;
    const protocol = learnProtocol(this.#prompt.endpoint, this.protocol, error);
    if (!protocol) return false;
    this.#protocolChangeCount++;
    this.protocol = protocol;
    this.#optionalFields = this.#getOptionalFields();
    return true;
  }

  /** A signature is bound to the preceding prompt, which a takeover or a shortened prompt changes. */
  #omitProviderData(error: ModelApiError): boolean {
    const isSigned = this.protocol === 'anthropic' || this.protocol === 'responses';
    const hasData = this.#prompt.messages.some((message) => 'providerData' in message);
    if (!isSigned || !hasData || this.#omitsProviderData) return false;
    this.#omitsProviderData = error.rejectsField('(signature|invalid_encrypted_content)');
    return this.#omitsProviderData;
  }

  /** Behind a proxy or a deployment's name, only the error shows that this is a recent GPT. */
  #disableEffort(error: ModelApiError): Fields | undefined {
    if (this.#hasDisabledEffort || !error.rejectsField('set reasoning_effort to .none'))
      return undefined;
    this.#hasDisabledEffort = true;
    return { ...this.#optionalFields, reasoning_effort: 'none' };
  }

  #omitRejectedFields(error: ModelApiError): Fields | undefined {
    const fields = Object.entries(this.#optionalFields);
    const remaining = fields.filter(
      ([field]) => field in this.#prompt.endpoint.extraBody || !error.rejectsField(field),
    );
    return remaining.length < fields.length ? Object.fromEntries(remaining) : undefined;
  }
}
