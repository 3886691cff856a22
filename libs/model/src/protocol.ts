import type { ModelEndpoint, ModelProtocol } from '@tallybus/contracts/model';
import { parseHttpUrl } from '@tallybus/runtime/outbound';
import { LRUCache } from 'lru-cache';
import { type ModelApiError, OllamaDetectedError } from './api-errors.ts';
import { isUnknownRoute } from './classify-error.ts';
import { getOllamaContextTokens } from './protocols/ollama/protocol.ts';
import { findProvider } from './providers.ts';

const learnedProtocols = new LRUCache<string, ModelProtocol>({ max: 1000, ttl: 3_600_000 });

/** From GPT-5.4 on, Chat Completions rejects tools with reasoning, or tools altogether. */
const responsesOnlyModel = /^gpt-(5\.[4-9]|[6-9])/;

function getCacheKey({ url, name, providerCode, sealedKey }: ModelEndpoint): string {
  return [url, name, providerCode, sealedKey].join();
}

/** The record's protocol, else the one that the endpoint's responses indicated, else the default. */
export function selectProtocol(endpoint: ModelEndpoint): ModelProtocol {
  return (
    endpoint.protocol ?? learnedProtocols.get(getCacheKey(endpoint)) ?? getDefaultProtocol(endpoint)
  );
}

/** The context window, where it is known without a request. */
export function getContextTokens(endpoint: ModelEndpoint): number | undefined {
  return selectProtocol(endpoint) === 'ollama'
    ? getOllamaContextTokens(endpoint)
    : endpoint.contextTokens;
}

/** Whether neither the record nor an earlier response has determined the protocol. */
export function isProtocolAssumed(endpoint: ModelEndpoint): boolean {
  return !endpoint.protocol && !learnedProtocols.has(getCacheKey(endpoint));
}

/** The protocol that `error` indicates instead of `current`, if any. It is cached for an hour. */
export function learnProtocol(
  endpoint: ModelEndpoint,
  current: ModelProtocol,
  error: ModelApiError,
): ModelProtocol | undefined {
  const protocol = endpoint.protocol ? undefined : findAlternative(endpoint, current, error);
  if (protocol) learnedProtocols.set(getCacheKey(endpoint), protocol);
  return protocol;
}

function findAlternative(
  endpoint: ModelEndpoint,
  current: ModelProtocol,
  error: ModelApiError,
): ModelProtocol | undefined {
  if (error instanceof OllamaDetectedError) return 'ollama';
  if (current === 'chat-completions') {
    const namesResponses = error.status < 500 && /v1\/responses|Responses API/i.test(error.detail);
    return namesResponses ? 'responses' : undefined;
  }
  // A known Ollama server never gets its compatible API, which truncates prompts.
  return isUnknownRoute(error) && getDefaultProtocol(endpoint) !== 'ollama'
    ? 'chat-completions'
    : undefined;
}

function getDefaultProtocol({ url: address, name, providerCode }: ModelEndpoint): ModelProtocol {
  const url = parseHttpUrl(address);
  const path = url.pathname.replace(/\/$/, '');
  const provider = findProvider(url, providerCode);
  if (provider.name === 'ollama' || path.endsWith('/api/chat')) return 'ollama';
  if (path.endsWith('/chat/completions') || path.includes('/openai/deployments/'))
    return 'chat-completions';
  if (path.endsWith('/responses')) return 'responses';
  if (provider.name === 'anthropic' || /\/(messages|anthropic(\/v1)?)$/.test(path))
    return 'anthropic';
  const isOpenAi = provider.name === 'openai' || provider.isAzure;
  if (isOpenAi && /^(o\d|gpt-5)/.test(name)) return 'responses';
  const mayBeOpenAi = isOpenAi || providerCode.toLowerCase() === 'openai';
  return mayBeOpenAi && responsesOnlyModel.test(name) ? 'responses' : 'chat-completions';
}
