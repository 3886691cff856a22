import type Anthropic from '@anthropic-ai/sdk';
import type OpenAI from 'openai';
import { replacePathSuffix } from './endpoint-url.ts';
import type { Connection } from './transport.ts';

let openAiModule: Promise<typeof import('openai')> | undefined;
let anthropicModule: Promise<typeof import('@anthropic-ai/sdk')> | undefined;

export async function createOpenAiClient(connection: Connection): Promise<OpenAI> {
  openAiModule ??= import('openai');
  const { OpenAI: Client } = await openAiModule;
  return hideEnvironment(() => new Client(getClientOptions(connection)));
}

export async function createAnthropicClient(connection: Connection): Promise<Anthropic> {
  anthropicModule ??= import('@anthropic-ai/sdk');
  const { Anthropic: Client } = await anthropicModule;
  // The SDK appends `/v1` itself.
  const { origin, pathname, searchParams } = replacePathSuffix(connection.baseUrl, /\/v1$/, '');
  const options = {
    ...getClientOptions(connection),
    baseURL: origin + pathname,
    defaultQuery: Object.fromEntries(searchParams),
  };
  return hideEnvironment(() => new Client({ ...options, openTelemetry: false }));
}

interface ClientOptions {
  baseURL: string;
  apiKey: string;
  defaultHeaders: { authorization: null } | undefined;
  fetch: typeof fetch;
  maxRetries: number;
  timeout: number;
  logLevel: 'off';
}

/** Retries and timeouts are the transport's. The SDKs require a key even if none is sent. */
function getClientOptions({ baseUrl, apiKey, fetch }: Connection): ClientOptions {
  return {
    baseURL: baseUrl.href,
    apiKey: apiKey || 'unused',
    defaultHeaders: apiKey ? undefined : { authorization: null },
    fetch: fetch as ClientOptions['fetch'],
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
  };
}

/**
 * The constructors read `OPENAI_*` and `ANTHROPIC_*`, which would send the operator's credentials
 * to a tenant's endpoint, and no option disables `*_CUSTOM_HEADERS`. `create` must be synchronous.
 */
function hideEnvironment<Client>(create: () => Client): Client {
  const { env } = process;
  process.env = {};
  try {
    return create();
  } finally {
    process.env = env;
  }
}
