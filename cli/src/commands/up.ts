import { setTimeout as sleep } from 'node:timers/promises';
import { TallybusError } from '@tallybus/contracts/errors';
import { DataDirectory } from '../stack/data-directory.ts';
import { startStack } from '../stack/start-stack.ts';
import { stopSignal } from '../stop-signal.ts';
import { showProgress, showWaiting } from '../terminal/messages.ts';

export async function up({ split }: { split?: boolean }): Promise<void> {
  const { env } = process;
  const folder = new DataDirectory(env);
  await takeOver(folder);
  const stack = await startStack(folder, { env, split });
  const stopped = stopSignal();
  console.log(`Tallybus is ready at ${stack.card.url}`);
  const command = env.npm_lifecycle_event === 'start' ? 'npm start --' : 'tallybus';
  showProgress(
    `Open that in a browser, or ask from another terminal with: ${command} ask "…". Ctrl-C stops it.`,
  );
  await stopped;
  showProgress('Stopping');
  await stack.stop();
}

/** Any other command gives the folder back soon, so only another `up` is a reason to give up. */
async function takeOver(folder: DataDirectory): Promise<void> {
  for (let waited = 0; ; waited++) {
    const owner = folder.claim('up');
    if (!owner) return;
    if (owner.command === 'up') {
      throw new TallybusError(
        'conflict',
        `Tallybus is already running in ${folder.path} (process ${owner.pid}). For a second one, set TALLYBUS_DATA_DIR and TALLYBUS_PORT.`,
      );
    }
    if (waited === 0) showWaiting(owner);
    await sleep(50);
  }
}
