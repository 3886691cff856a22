import { TallybusError } from '@tallybus/contracts/errors';

/** The variable that a key such as `env:OPENAI_KEY` names. */
export function keyVariable(key: string): string | undefined {
  return /^\s*env:(.*)$/s.exec(key)?.[1]?.trim();
}

/** A reference is read for each call, by the service that makes it, so the key is never stored. */
export function resolveKey(stored: string, trusted: boolean): string {
  const variable = keyVariable(stored);
  if (variable === undefined) return stored.trim();
  if (!trusted) throw new TallybusError('forbidden', 'Only the operator may use an env: key.');
  const key = process.env[variable];
  if (key) return key.trim();
  throw new TallybusError('model_failed', `The model's key is env:${variable}, which is not set.`);
}
