/** How Node, mysql2 and pg say that a server went away, or is not back yet. */
const faultCodes = new Set([
  'ECONNREFUSED',
  'ECONNRESET',
  'EPIPE',
  'ETIMEDOUT',
  'EHOSTUNREACH',
  'ENOTFOUND',
  'EAI_AGAIN',
  'PROTOCOL_CONNECTION_LOST',
  'ER_SERVER_SHUTDOWN',
  'ER_CON_COUNT_ERROR',
  '57P01',
  '57P03',
]);

/** Whether the error, or one behind it, tells of a lost connection and not of a faulty request. */
export function isConnectionFault(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code, fatal } = error as { code?: unknown; fatal?: unknown };
  // mysql2 gives no code for a statement on a connection that has closed.
  const wasClosed = fatal === true && code === undefined;
  return wasClosed || faultCodes.has(String(code)) || isConnectionFault(error.cause);
}
