import { probeToolCall } from '@tallybus/model/probes';
import type { Environment } from '@tallybus/runtime/settings';
import { readModel } from '../bootstrap/model.ts';

/** Makes one small call, since only that proves the address, key, name and tool support. */
export async function checkModel(env: Environment): Promise<string> {
  const model = readModel(env);
  if (!model || model === 'none') {
    return 'TALLYBUS_MODEL is not set; without a model, only governed reports answer';
  }
  const { key, ...settings } = model;
  await probeToolCall({
    endpoint: { ...settings, providerCode: 'openai', sealedKey: key, extraBody: {}, trusted: true },
    openSecret: (unsealed) => unsealed,
    signal: AbortSignal.timeout(60_000),
  });
  return `${model.name} answers and calls tools`;
}
