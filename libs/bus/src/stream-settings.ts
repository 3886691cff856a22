import { countSetting, type Environment, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';

export interface StreamSettings {
  replicas: number;
  logRetentionMs: number;
}

const settings = z.object({
  TALLYBUS_STREAM_REPLICAS: countSetting(1),
  TALLYBUS_LOG_RETENTION_HOURS: countSetting(24),
});

export function readStreamSettings(env: Environment): StreamSettings {
  const values = readSettings(settings, env);
  return {
    replicas: values.TALLYBUS_STREAM_REPLICAS,
    logRetentionMs: values.TALLYBUS_LOG_RETENTION_HOURS * 3_600_000,
  };
}
