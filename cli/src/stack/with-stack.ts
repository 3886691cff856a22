import { setTimeout as sleep } from 'node:timers/promises';
import { TallybusError } from '@tallybus/contracts/errors';
import { getDigest } from '../bootstrap/settings-digest.ts';
import { showProgress, showWaiting } from '../terminal/messages.ts';
import { DataDirectory, type StackConnectionInfo } from './data-directory.ts';

/** Lends the stack that runs in the data folder, or else one that is started just for the work. */
export async function withStack<Result>(
  command: string,
  work: (stack: { folder: DataDirectory; card: StackConnectionInfo }) => Promise<Result>,
): Promise<Result> {
  const folder = new DataDirectory(process.env);
  const card = await folder.enter(command, showWaiting);
  if (card) {
    try {
      checkSettings(card);
      return await work({ folder, card });
    } finally {
      folder.leave();
    }
  }

  const { startStack } = await import('./start-stack.ts');
  const stack = await startStack(folder, {
    // Nobody else needs to find this gateway, so it never competes for the usual port.
    env: { ...process.env, TALLYBUS_HOST: '127.0.0.1', TALLYBUS_PORT: '0' },
    logFile: folder.file('tallybus.log'),
  });
  try {
    return await work({ folder, card: stack.card });
  } finally {
    await outstayGuests(folder);
    await stack.stop();
  }
}

function checkSettings({ bootstrapDigest }: StackConnectionInfo): void {
  const digest = getDigest(process.env);
  if (!digest || digest === bootstrapDigest) return;
  const message =
    'The running stack keeps its own model and source. Stop it to use these settings.';
  // A number from another database would pass for the one that was asked for.
  if (process.env.AGENT_DB_URL) throw new TallybusError('invalid_request', message);
  showProgress(message);
}

async function outstayGuests(folder: DataDirectory): Promise<void> {
  folder.removeConnectionInfo();
  for (let waited = 0; folder.hasGuests(); waited++) {
    if (waited === 50) showProgress('Waiting for another question that uses this stack');
    await sleep(20);
  }
}
