import { hash } from 'node:crypto';
import type { Environment } from '@tallybus/runtime/settings';

/** Stands for the model and source settings, without holding their secrets. */
export function getDigest(env: Environment): string | undefined {
  const set = Object.entries(env).filter(
    ([name, value]) =>
      value && /^(TALLYBUS_MODEL(_URL|_KEY)?|AGENT_(DB_\w+|ALLOWED_TABLES))$/.test(name),
  );
  return set.length === 0 ? undefined : hash('sha256', JSON.stringify(set.sort()));
}
