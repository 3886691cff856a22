import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import { spawnService } from '@tallybus/cli/stack/service-process';
import type { Environment } from '@tallybus/runtime/settings';
import { endProcess, hasExited } from '@tallybus/servers/tethered-process';

/** One `tallybus serve`, with the same controls as a private server. Nothing restarts it. */
export class ServiceProcess {
  readonly name: string;
  url = '';
  readonly #env: Environment;
  readonly #log: number;
  #child: ChildProcess | undefined;

  constructor(name: string, env: Environment, folder: string) {
    this.name = name;
    this.#env = { ...process.env, ...env };
    this.#log = openSync(join(folder, 'services.log'), 'a');
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get running(): boolean {
    return this.#child !== undefined && !hasExited(this.#child);
  }

  async start(): Promise<void> {
    const child = spawnService(this.name, this.#env, this.#log);
    this.#child = child;
    const [ready] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
    if (!this.running) throw new Error(`${this.name} did not start.`);
    this.url = ready.url ?? '';
    if (this.url) this.#env.TALLYBUS_PORT = new URL(this.url).port;
  }

  async stop(): Promise<void> {
    if (this.#child) await endProcess(this.#child, 'SIGTERM');
  }

  async kill(): Promise<void> {
    if (this.#child) await endProcess(this.#child, 'SIGKILL');
  }
}
