import { type ChildProcess, fork } from 'node:child_process';
import { TallybusError } from '@tallybus/contracts/errors';
import { workerPath } from '@tallybus/runtime/package-path';
import type { Operations, ReplyMessage } from './protocol.ts';

export class SubprocessEnded extends Error {
  override readonly name = 'SubprocessEnded';
}

/**
 * A `<name>.worker.ts` in a process of its own, with none of our environment. Unlike a thread, it
 * can be stopped inside native code, and its crash or its memory is not ours.
 */
export class Subprocess<Api extends Operations> {
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, (reply?: ReplyMessage) => void>();
  #calls = 0;
  #running = true;

  constructor(
    name: string,
    { args = [], execArgv = [] }: { args?: string[]; execArgv?: string[] },
  ) {
    this.#child = fork(workerPath(name), args, {
      execArgv,
      // glibc otherwise keeps freed memory in an arena for every thread.
      env: { MALLOC_ARENA_MAX: '2' },
      serialization: 'advanced',
      // Libraries print what they could not read, which is the document's text.
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#child.on('message', (reply: ReplyMessage) => this.#waiting.get(reply.id)?.(reply));
    this.ended = new Promise<unknown>((resolve) => {
      this.#child.on('exit', resolve).on('error', resolve);
    }).then(() => {
      this.#running = false;
      for (const settle of this.#waiting.values()) settle();
    });
  }

  get running(): boolean {
    return this.#running;
  }

  async call<Name extends keyof Api & string>(
    operation: Name,
    argument: Parameters<Api[Name]>[0],
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    const id = ++this.#calls;
    const reply = await new Promise<ReplyMessage | undefined>((resolve) => {
      if (!this.#running) return resolve(undefined);
      this.#waiting.set(id, resolve);
      this.#child.send({ id, operation, argument }, (error) => error && resolve(undefined));
    });
    this.#waiting.delete(id);
    if (!reply) throw new SubprocessEnded('A child process ended before it answered.');
    if (reply.failure?.code === 'internal') {
      throw Object.assign(new Error(`${operation} failed`), { stack: reply.stack });
    }
    if (reply.failure) throw TallybusError.from(reply.failure);
    return reply.value as Awaited<ReturnType<Api[Name]>>;
  }

  stop(): Promise<void> {
    this.#running = false;
    this.#child.kill('SIGKILL');
    return this.ended;
  }
}
