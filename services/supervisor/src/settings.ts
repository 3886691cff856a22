import { readDrainMs } from '@tallybus/runtime/drain';
import { countSetting, type Environment, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';

const settings = z.object({
  TALLYBUS_RUN_CONCURRENCY: countSetting(2000),
  TALLYBUS_RUN_TIMEOUT_SECONDS: countSetting(600),
  TALLYBUS_RUN_MODEL_CALLS: countSetting(20),
  TALLYBUS_RUN_TOKENS: countSetting(400_000),
  TALLYBUS_APPROVAL_SECONDS: countSetting(3600),
  TALLYBUS_OUTAGE_SECONDS: z.coerce.number().nonnegative().default(15),
});

export interface Limits {
  concurrency: number;
  timeoutMs: number;
  modelCalls: number;
  tokens: number;
  approvalMs: number;
  retryTimeoutMs: number;
  drainMs: number;
}

export function readLimits(env: Environment): Limits {
  const values = readSettings(settings, env);
  return {
    concurrency: values.TALLYBUS_RUN_CONCURRENCY,
    timeoutMs: values.TALLYBUS_RUN_TIMEOUT_SECONDS * 1000,
    modelCalls: values.TALLYBUS_RUN_MODEL_CALLS,
    tokens: values.TALLYBUS_RUN_TOKENS,
    approvalMs: values.TALLYBUS_APPROVAL_SECONDS * 1000,
    retryTimeoutMs: values.TALLYBUS_OUTAGE_SECONDS * 1000,
    drainMs: readDrainMs(env),
  };
}
