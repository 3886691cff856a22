import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Environment } from '@tallybus/runtime/settings';
import { readIfPresent, writePrivateFile } from '@tallybus/servers/private-files';
import {
  identifyProcess,
  isRunning,
  type ProcessIdentity,
} from '@tallybus/servers/process-identity';

/** What another command needs in order to use a running stack. */
export interface StackConnectionInfo {
  url: string;
  /** The settings that the stack generated, and the address of its Redis. */
  settings: Environment;
  /** Tells whether another command's model and source settings are those that it started with. */
  bootstrapDigest?: string;
  operatorId: string;
  defaultAgentId?: string;
}

type RegisteredProcess = ProcessIdentity & { command: string };

/**
 * The state of one embedded stack. One process at a time owns it and runs the servers. Others
 * register under `guests`, and an owner started for one command runs until they unregister.
 */
export class DataDirectory {
  readonly path: string;
  readonly #self = identifyProcess(process.pid);
  readonly #selfName = `${process.pid}-${Date.now()}`;

  constructor(env: Environment) {
    this.path = resolve(env.TALLYBUS_DATA_DIR || '.tallybus');
  }

  file(...parts: string[]): string {
    return join(this.path, ...parts);
  }

  /** Returns the connection info of the running stack, or else makes this process the owner. */
  async enter(
    command: string,
    onWait: (owner: RegisteredProcess) => void,
  ): Promise<StackConnectionInfo | undefined> {
    for (let pollCount = 0; ; pollCount++) {
      // Register before reading, so an owner that then removes stack.json finds this process.
      this.#registerProcess('guests', command);
      const connectionInfo = this.readConnectionInfo();
      if (connectionInfo) return connectionInfo;
      this.leave();
      const owner = this.claim(command);
      if (!owner) return undefined;
      if (pollCount === 100) onWait(owner);
      await sleep(20);
    }
  }

  leave(): void {
    rmSync(this.file('guests', this.#selfName), { force: true });
  }

  /** Makes this process the owner, or else returns the one that is. */
  claim(command: string): RegisteredProcess | undefined {
    const temporaryPath = `claim-${this.#selfName}`;
    for (;;) {
      const [owner] = this.#listRunningProcesses('owner');
      if (owner) return owner;
      this.#registerProcess(temporaryPath, command);
      try {
        // A directory can replace only an empty one, so of several claims exactly one succeeds.
        renameSync(this.file(temporaryPath), this.file('owner'));
        return undefined;
      } catch (error) {
        rmSync(this.file(temporaryPath), { recursive: true });
        if (!/ENOTEMPTY|EEXIST/.test(String(error))) throw error;
      }
    }
  }

  release(): void {
    rmSync(this.file('owner', this.#selfName), { force: true });
  }

  readConnectionInfo(): StackConnectionInfo | undefined {
    const text = readIfPresent(this.file('stack.json'));
    const connectionInfo: (StackConnectionInfo & { owner: ProcessIdentity }) | undefined =
      text && JSON.parse(text);
    return connectionInfo && isRunning(connectionInfo.owner) ? connectionInfo : undefined;
  }

  publish(connectionInfo: StackConnectionInfo): void {
    writePrivateFile(
      this.file('stack.json'),
      JSON.stringify({ ...connectionInfo, owner: this.#self }),
    );
  }

  removeConnectionInfo(): void {
    rmSync(this.file('stack.json'), { force: true });
  }

  hasGuests(): boolean {
    return this.#listRunningProcesses('guests').length > 0;
  }

  #registerProcess(directory: string, command: string): void {
    try {
      // Write and then rename, so that `directory` never contains a partial file.
      const temporaryPath = this.file(`signing-${this.#selfName}`);
      writePrivateFile(temporaryPath, JSON.stringify({ ...this.#self, command }));
      mkdirSync(this.file(directory), { recursive: true });
      renameSync(temporaryPath, this.file(directory, this.#selfName));
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      const message = `Cannot write to the data folder ${this.path} (${code}). Set TALLYBUS_DATA_DIR to one that you can.`;
      throw new TallybusError('invalid_request', message, { cause });
    }
  }

  /** Also deletes the entries of terminated processes. */
  #listRunningProcesses(directory: string): RegisteredProcess[] {
    if (!existsSync(this.file(directory))) return [];
    return readdirSync(this.file(directory)).flatMap((name) => {
      const text = readIfPresent(this.file(directory, name));
      const registered: RegisteredProcess | undefined = text && JSON.parse(text);
      if (registered && isRunning(registered)) return [registered];
      rmSync(this.file(directory, name), { force: true });
      return [];
    });
  }
}
