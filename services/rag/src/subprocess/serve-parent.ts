import { toFailure } from '@tallybus/contracts/errors';
import type { CallMessage, Operations, ReplyMessage } from './protocol.ts';

/** The child's end of a `Subprocess`. It lives exactly as long as its parent wants. */
export function serveParent(operations: Operations | Promise<Operations>): void {
  // A terminal or an init system signals the whole group, and the parent is still finishing work.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', async (message: CallMessage) => {
    const reply = await perform(await operations, message);
    process.send?.(reply);
  });
}

async function perform(operations: Operations, call: CallMessage): Promise<ReplyMessage> {
  const { id, operation, argument } = call;
  try {
    return { id, value: await operations[operation]?.(argument as never) };
  } catch (error) {
    return { id, failure: toFailure(error), stack: (error as Error | undefined)?.stack };
  }
}
