import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Logger } from '@tallybus/runtime/logger';
import { packagePath } from '@tallybus/runtime/package-path';
import type { Environment } from '@tallybus/runtime/settings';
import { endProcess, spawnTethered } from '@tallybus/servers/tethered-process';
import type { RunningService } from './services.ts';

const maxPauseMs = 10_000;

/** Runs `tallybus serve NAME` as a process of its own, and starts it again whenever it dies. */
export async function startServiceProcess(
  name: string,
  env: Environment,
  logger: Logger,
): Promise<RunningService> {
  let child = spawnService(name, env);
  const { url } = await untilReady(name, child);
  logger.info({ service: name, childPid: child.pid }, 'service started');
  // A gateway that chose its own port must come back on it.
  const restartEnv = url ? { ...env, TALLYBUS_PORT: new URL(url).port || '80' } : env;
  let stopped = false;

  const restartOnExit = (pauseMs: number): void => {
    const startedAt = Date.now();
    child.once('exit', async (code, signal) => {
      if (stopped) return;
      logger.warn({ service: name, code, signal }, 'service died');
      const pause = Date.now() - startedAt > maxPauseMs ? 100 : pauseMs;
      await sleep(pause);
      if (stopped) return;
      child = spawnService(name, restartEnv);
      child.once('message', () =>
        logger.info({ service: name, childPid: child.pid }, 'service restarted'),
      );
      restartOnExit(Math.min(pause * 2, maxPauseMs));
    });
  };
  restartOnExit(100);

  return {
    url,
    stop() {
      stopped = true;
      return endProcess(child, 'SIGTERM');
    },
  };
}

export function spawnService(
  name: string,
  env: Environment,
  output: number = process.stderr.fd,
): ChildProcess {
  const program = packagePath('cli/dist/node/tallybus.js');
  const command = [process.execPath, program, 'serve', name];
  return spawnTethered(command, { env, output, ipc: true });
}

function untilReady(name: string, child: ChildProcess): Promise<{ url?: string }> {
  return new Promise((resolve, reject) => {
    child.once('message', resolve).once('error', reject);
    child.once('exit', () =>
      reject(new TallybusError('service_unavailable', `The ${name} service did not start.`)),
    );
  });
}
