import { painterFor } from './paint.ts';
import { printable } from './printable.ts';

// Everything here goes to stderr, which leaves stdout to the answer.
const paint = painterFor(process.stderr);

export function showProgress(message: string): void {
  console.error(paint('dim', printable(message)));
}

export function showWaiting({ command, pid }: { command: string; pid: number }): void {
  showProgress(`Waiting for "tallybus ${command}" (process ${pid}), which has the data folder`);
}

export function showFirstPassword(password: string): void {
  console.error(`Created the user admin with the password: ${paint('bold', password)}`);
  showProgress('It is shown only now. "tallybus reset-password admin" makes a new one.');
}

/** An error with a code is about the world, and its message is enough. Any other is a bug. */
export function showFailure(error: unknown): void {
  console.error(`${paint('red', 'Error:')} ${printable(describeFailure(error))}`);
}

export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A failed statement's own message lists its values, which may be sealed secrets or hashes.
  if ('params' in error) return describeFailure(error.cause);
  if ('code' in error) return error.message || String(error.code);
  if (error.cause) return `${error.message} (${describeFailure(error.cause)})`;
  return error.stack ?? error.message;
}
