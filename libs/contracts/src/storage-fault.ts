const diskFullCodes = new Set([
  'ENOSPC',
  'EDQUOT',
  'ER_DISK_FULL',
  'ER_DISK_FULL_NOWAIT',
  'ER_RECORD_FILE_FULL',
]);

/** These report the operating system's error number in their message. 28 is ENOSPC. */
const writeErrorCodes = new Set(['ER_GET_ERRNO', 'ER_ERROR_ON_WRITE', 'ER_ERROR_DURING_COMMIT']);

export const diskFullMessage =
  'Tallybus cannot store data: a disk or table is full. Free some space.';

/** Whether the error, or one of its causes, is Node's or MySQL's report of a full disk. */
export function isDiskFullError(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const code = String((error as { code?: unknown }).code);
  const hasErrno = writeErrorCodes.has(code) && /\b28\b/.test(error.message);
  return diskFullCodes.has(code) || hasErrno || isDiskFullError(error.cause);
}
