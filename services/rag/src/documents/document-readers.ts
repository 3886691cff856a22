import { Subprocess, SubprocessEnded } from '../subprocess/subprocess.ts';
import type { Chunk } from './chunk-blocks.ts';
import type { ReaderOperations } from './document-reader.worker.ts';
import type { DocumentFile } from './read-document.ts';
import { unreadable } from './unreadable.ts';

type Reader = Subprocess<ReaderOperations>;

export interface ReaderLimits {
  megabytes: number;
  seconds: number;
}

const idleMs = 10_000;

/** Reads each document in a process with limits, which is kept for a moment for the next one. */
export class DocumentReaders {
  readonly #limits: ReaderLimits;
  readonly #idle = new Map<Reader, NodeJS.Timeout>();

  constructor(limits: ReaderLimits) {
    this.#limits = limits;
  }

  async read(document: DocumentFile, signal: AbortSignal): Promise<Chunk[]> {
    signal.throwIfAborted();
    const { megabytes, seconds } = this.#limits;
    const reader = this.#take();
    const stop = (): void => void reader.stop();
    let late = false;
    const deadline = setTimeout(() => {
      late = true;
      stop();
    }, seconds * 1000);
    signal.addEventListener('abort', stop);
    try {
      return await reader.call('read', document);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof SubprocessEnded)) throw error;
      const limit = late ? `${seconds} seconds` : `${megabytes} MB of memory`;
      throw unreadable(`Reading the file takes more than ${limit}. Split it into several.`);
    } finally {
      clearTimeout(deadline);
      signal.removeEventListener('abort', stop);
      this.#keep(reader);
    }
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#idle.keys()].map((reader) => this.#release(reader).stop()));
  }

  #take(): Reader {
    const reader = [...this.#idle.keys()].find(({ running }) => running);
    if (reader) return this.#release(reader);
    const { megabytes } = this.#limits;
    return new Subprocess('document-reader', {
      args: [String(megabytes)],
      // Below the limit, so that garbage is collected before it counts against the file.
      execArgv: [`--max-old-space-size=${Math.floor(megabytes * 0.75)}`],
    });
  }

  #keep(reader: Reader): void {
    const retire = (): void => void this.#release(reader).stop();
    this.#idle.set(reader, setTimeout(retire, idleMs));
  }

  #release(reader: Reader): Reader {
    clearTimeout(this.#idle.get(reader));
    this.#idle.delete(reader);
    return reader;
  }
}
