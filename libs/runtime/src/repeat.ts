import type { Logger } from './logger.ts';
import type { Service } from './service.ts';

interface Chore {
  everyMs: number;
  /** Completes "could not …" in the log. */
  purpose: string;
  logger: Logger;
}

/** Does the work at intervals, one round at a time. A round that fails is logged. */
export function repeat(
  { everyMs, purpose, logger }: Chore,
  work: (signal: AbortSignal) => Promise<unknown>,
): Service {
  const stopping = new AbortController();
  let round: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    round ??= work(stopping.signal)
      .catch((err: unknown) => logger.warn({ err }, `could not ${purpose}`))
      .finally(() => {
        round = undefined;
      });
  }, everyMs);
  return {
    async stop() {
      clearInterval(timer);
      stopping.abort();
      await round;
    },
  };
}
