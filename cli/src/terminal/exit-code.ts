import type { ErrorCode } from '@tallybus/contracts/errors';

export const usageExitCode = 2;

const exitCodes: Partial<Record<ErrorCode, number>> = {
  invalid_request: usageExitCode,
  not_logged_in: 3,
  forbidden: 3,
  service_unavailable: 4,
  queue_full: 4,
  rate_limited: 4,
  cancelled: 130,
};

export function getExitCode(error: unknown): number {
  const { code = 'internal', syscall } = (error ?? {}) as { code?: string; syscall?: string };
  const isBadPath = code === 'EISDIR' || (code === 'ENOENT' && syscall === 'open');
  return isBadPath ? usageExitCode : (exitCodes[code as ErrorCode] ?? 1);
}
