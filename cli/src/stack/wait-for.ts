import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, toFailure } from '@tallybus/contracts/errors';
import type { Health } from '@tallybus/runtime/health';
import type { Logger } from '@tallybus/runtime/logger';

const maxPauseMs = 2000;
const reminderMs = 30_000;

/** Tries for as long as a server is unavailable, and says why. A bad setting is thrown at once. */
export async function waitFor<Result>(
  attempt: () => Promise<Result>,
  { logger, health }: { logger: Logger; health: Health },
): Promise<Result> {
  let told = { reason: '', at: 0 };
  for (let pauseMs = 100; ; pauseMs = Math.min(pauseMs * 2, maxPauseMs)) {
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, 'service_unavailable')) throw error;
      const reason = toFailure(error).message;
      health.notReady(reason);
      if (reason !== told.reason || Date.now() - told.at > reminderMs) {
        logger.warn({ reason }, 'waiting to start');
        told = { reason, at: Date.now() };
      }
      await sleep(pauseMs);
    }
  }
}
