import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../gateway.ts';

const pollIntervalMs = 20;
/** Grace period for an aborted stream to write its final frames. */
const gracePeriodMs = 200;

/** Stops listening, waits up to `drainMs` for open responses, then closes all connections. */
export async function drainConnections(
  app: App,
  closing: AbortController,
  drainMs: number,
): Promise<void> {
  const closed = app.close().then(() => true);
  const deadline = Date.now() + drainMs;
  while (!(await Promise.race([closed, sleep(pollIntervalMs, false)]))) {
    // Keep-alive connections that became idle after `close()` would stay open.
    app.server.closeIdleConnections();
    if (Date.now() >= deadline) closing.abort();
    if (Date.now() >= deadline + gracePeriodMs) app.server.closeAllConnections();
  }
}
