import { destination, type Logger, pino } from 'pino';
import { z } from 'zod';
import { type Environment, readSettings } from './settings.ts';

export type { Logger };

const settings = z.object({
  TALLYBUS_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
});

/** JSON lines on stderr, or in `file`. Log an error as `{ err }`. */
export function createLogger(env: Environment, file?: string): Logger {
  const level = readSettings(settings, env).TALLYBUS_LOG_LEVEL;
  // Handing a line to the thread pool costs more than writing it.
  const output = destination({ dest: file ?? 2, sync: true });
  return pino({ level, serializers: { err: describeError } }, output);
}

/** Leaves out what database drivers add to an error, since that quotes the query and its values. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const quotesData = 'params' in error || 'sqlMessage' in error;
  return {
    type: error.name,
    code: 'code' in error ? error.code : undefined,
    message: quotesData ? undefined : error.message,
    stack: error.stack?.split('\n').filter((line) => line.startsWith('    at ')),
    cause: error.cause === undefined ? undefined : describeError(error.cause),
  };
}
