import { TallybusError } from '@tallybus/contracts/errors';
import { recordId } from '@tallybus/contracts/ids';
import { type ModelEndpoint, modelProtocolSchema } from '@tallybus/contracts/model';
import { checkUrl } from '@tallybus/runtime/outbound';
import { getEndpoint } from '@tallybus/store/model-endpoint';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { findRecord } from '../../crud/read.ts';
import type { Gateway } from '../../gateway.ts';
import { providerCodeField } from './provider-resource.ts';
import { apiKeyField, headersField, modelResource } from './resource.ts';

const timeoutMs = 15_000;

export const discoveryRequestSchema = z.object({
  providerCode: providerCodeField.default('custom_api'),
  protocol: modelProtocolSchema.optional(),
  apiKey: apiKeyField.optional(),
  headers: headersField.optional(),
  apiHost: z.string().trim().min(1).max(500),
  id: recordId
    .optional()
    .describe('A model at the same `apiHost`, whose key and headers are the defaults'),
});

export const discoveredModelSchema = z.object({
  name: z.string(),
  contextTokens: z.int().optional().describe('The context window, if the endpoint states it'),
});

/** Lists the models of an endpoint that need not be saved yet. */
export async function discoverModels(
  { store: { db, secrets }, env }: Gateway,
  caller: Caller,
  { id, apiHost, providerCode, protocol, apiKey, headers }: z.infer<typeof discoveryRequestSchema>,
): Promise<z.infer<typeof discoveredModelSchema>[]> {
  const model = id ? await findRecord(db, modelResource, caller.identity, id) : undefined;
  // Stored secrets are sent only to the address that they were saved with.
  const { operator } = caller.user;
  // A model gateway can route by header, so new headers count as a new address.
  const isSameAddress = model?.apiHost === apiHost && (operator || !headers);
  const stored =
    model && isSameAddress ? await getEndpoint(caller.configuration, model) : undefined;
  // A trusted endpoint resolves `env:` keys, so only the operator may give it a key.
  const trusted = stored && !apiKey ? stored.trusted : operator;
  checkUrl(apiHost, { trusted, env });
  const endpoint: ModelEndpoint = {
    name: '',
    url: apiHost,
    providerCode,
    protocol,
    sealedKey: apiKey ? secrets.seal(apiKey) : stored?.sealedKey,
    sealedHeaders: headers ? secrets.seal(JSON.stringify(headers)) : stored?.sealedHeaders,
    extraBody: {},
    trusted,
  };
  const { listModels } = await import('@tallybus/model/list-models');
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    return await listModels({ endpoint, openSecret: (sealed) => secrets.open(sealed), signal });
  } catch (error) {
    if (!signal.aborted) throw error;
    throw new TallybusError(
      'model_failed',
      `The endpoint did not list its models within ${timeoutMs / 1000} seconds.`,
    );
  }
}
