import { type Attributes, type Histogram, type Span, SpanKind } from '@opentelemetry/api';
import type { ModelEndpoint } from '@tallybus/contracts/model';
import { measureDuration } from '@tallybus/runtime/gen-ai-metrics';
import { metrics } from '@tallybus/runtime/metrics';
import { getPort } from '@tallybus/runtime/outbound';
import { inSpan } from '@tallybus/runtime/spans';
import { parseBaseUrl } from './endpoint-url.ts';
import { findProvider, type Provider } from './providers.ts';

export type Operation = 'chat' | 'embeddings' | 'rerank' | 'list_models';

export interface Route {
  operation: Operation;
  baseUrl: URL;
  provider: Provider;
  span: Span;
  /** Those of the span that its metrics also carry. */
  attributes: Attributes;
}

/** Runs one operation in a span whose name and attributes follow the GenAI conventions. */
export async function inModelSpan<Result>(
  operation: Operation,
  endpoint: ModelEndpoint,
  work: (route: Route) => Promise<Result>,
): Promise<Result> {
  const baseUrl = parseBaseUrl(endpoint.url);
  const provider = findProvider(baseUrl, endpoint.providerCode);
  if (provider.isAzure && baseUrl.pathname === '/') baseUrl.pathname = '/openai/v1';
  const attributes = {
    'gen_ai.operation.name': operation,
    'gen_ai.provider.name': provider.name,
    'gen_ai.request.model': endpoint.name,
    'server.address': baseUrl.hostname,
    'server.port': getPort(baseUrl),
  };
  const durations: Partial<Record<Operation, Histogram>> = {
    chat: metrics?.genAi.inferenceDuration,
    embeddings: metrics?.genAi.embeddingsDuration,
  };
  return inSpan(`${operation} ${endpoint.name}`, { kind: SpanKind.CLIENT, attributes }, (span) =>
    measureDuration(durations[operation], attributes, () =>
      work({ operation, baseUrl, provider, span, attributes }),
    ),
  );
}
