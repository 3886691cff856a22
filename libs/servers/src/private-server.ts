import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TallybusError } from '@tallybus/contracts/errors';
import { freePort } from './free-port.ts';
import { readIfPresent, writePrivateFile } from './private-files.ts';
import { identifyProcess, isRunning, type ProcessIdentity } from './process-identity.ts';
import type { Program } from './programs.ts';
import { endProcess, hasExited, spawnTethered } from './tethered-process.ts';

export interface ServerOptions {
  /** Holds the server's data, password and log. Starting in it again keeps the data. */
  folder: string;
  /** False gives up safety in a power cut for speed, which suits tests. */
  durable?: boolean;
}

interface Recipe {
  folder: string;
  program: Program;
  args(port: number): string[];
  url(port: number): string;
  /** What the server logs once it holds its port and takes clients. */
  readyLine: RegExp;
}

const startTimeoutMs = 120_000;

/** A server on a loopback port that belongs to this process, and ends with it. */
export class PrivateServer {
  readonly #recipe: Recipe;
  #port = 0;
  #child: ChildProcess | undefined;

  private constructor(recipe: Recipe) {
    this.#recipe = recipe;
  }

  /** Takes the port that this folder had last time, if it is free. */
  static async launch(recipe: Recipe): Promise<PrivateServer> {
    const server = new PrivateServer(recipe);
    const previous = await server.#endLeftover();
    for (let attempt = 1; ; attempt++) {
      server.#port = await freePort(attempt === 1 ? previous?.port : undefined);
      try {
        await server.start();
        return server;
      } catch (error) {
        // Another program can take the port between our finding it and the server's binding it.
        if (attempt === 3 || !/already in use/i.test(String(error))) throw error;
      }
    }
  }

  get port(): number {
    return this.#port;
  }

  /** Holds the password. */
  get url(): string {
    return this.#recipe.url(this.#port);
  }

  get folder(): string {
    return this.#recipe.folder;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get running(): boolean {
    return this.#child !== undefined && !hasExited(this.#child);
  }

  /** After `stop` or `kill`, starts it again with the same port, password and data. */
  async start(): Promise<void> {
    if (this.running) return;
    const { folder, program, args } = this.#recipe;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const log = this.#file('server.log');
    if (existsSync(log)) renameSync(log, this.#file('previous.log'));
    const output = openSync(log, 'a', 0o600);
    const child = spawnTethered([program.path, ...args(this.#port)], {
      env: { PATH: process.env.PATH, TZ: process.env.TZ, LC_ALL: 'C', ...program.env },
      cwd: folder,
      output,
    });
    closeSync(output);
    this.#child = child;
    await once(child, 'spawn');
    const record = { ...identifyProcess(child.pid as number), port: this.#port };
    writePrivateFile(this.#file('process.json'), JSON.stringify(record));
    await this.#untilReady(log);
  }

  async stop(): Promise<void> {
    if (this.#child) await endProcess(this.#child, 'SIGTERM');
  }

  /** Ends it as a crash would. */
  async kill(): Promise<void> {
    if (this.#child) await endProcess(this.#child, 'SIGKILL');
  }

  async #untilReady(log: string): Promise<void> {
    const deadline = Date.now() + startTimeoutMs;
    while (this.running && Date.now() < deadline) {
      if (this.#recipe.readyLine.test(readFileSync(log, 'utf8'))) return;
      await sleep(10);
    }
    await this.kill();
    const lastLines = readFileSync(log, 'utf8').trim().split('\n').slice(-12).join('\n');
    const name = basename(this.#recipe.program.path);
    throw new TallybusError('service_unavailable', `${name} did not start. ${log}:\n${lastLines}`);
  }

  /** A server whose owner was killed may still be shutting down, with the data files open. */
  async #endLeftover(): Promise<{ port: number } | undefined> {
    const record = readIfPresent(this.#file('process.json'));
    if (!record) return undefined;
    const leftover: ProcessIdentity & { port: number } = JSON.parse(record);
    for (let waited = 0; isRunning(leftover); waited += 20) {
      if (waited === 1000) process.kill(leftover.pid, 'SIGTERM');
      if (waited === 20_000) process.kill(leftover.pid, 'SIGKILL');
      await sleep(20);
    }
    return leftover;
  }

  #file(name: string): string {
    return join(this.#recipe.folder, name);
  }
}
