import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

export interface RunningStack {
  url: string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** The `tallybus` command of one built checkout, on one data directory. */
export class Command {
  readonly #program: string;
  readonly #options: { cwd: string; env: NodeJS.ProcessEnv };

  constructor(checkoutDirectory: string, dataDirectory: string, settings = {}) {
    this.#program = join(checkoutDirectory, 'cli/dist/node/tallybus.js');
    const { PATH, HOME, XDG_CACHE_HOME } = process.env;
    const env = { PATH, HOME, XDG_CACHE_HOME, TZ: 'UTC', TALLYBUS_PORT: '0', ...settings };
    // The working directory locates refund-server.ts.
    this.#options = { cwd: import.meta.dirname, env: { ...env, TALLYBUS_DATA_DIR: dataDirectory } };
  }

  /** Resolves with stdout. Rejects if the exit code is not 0. */
  async run(...args: string[]): Promise<string> {
    const execute = promisify(execFile);
    return (await execute(process.execPath, [this.#program, ...args], this.#options)).stdout;
  }

  async startStack(): Promise<RunningStack> {
    const child = spawn(process.execPath, [this.#program, 'up'], this.#options);
    const closed = once(child, 'close');
    let stderr = '';
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
    });
    const stop = async (signal?: NodeJS.Signals) => {
      child.kill(signal);
      await closed;
    };
    for await (const line of createInterface(child.stdout)) {
      const url = /http:\S+/.exec(line)?.[0];
      if (url) return { url, stop };
    }
    await closed;
    throw new Error(`tallybus up exited with code ${child.exitCode}:\n${stderr}`);
  }
}
