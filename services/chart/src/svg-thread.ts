import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { workerPath } from '@tallybus/runtime/package-path';
import type { Service } from '@tallybus/runtime/service';
import type { Picture } from './bind-option.ts';

/** Draws one picture at a time, off the thread that binds. ECharts loads with the first. */
export class SvgThread implements Service {
  #worker: Worker | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  draw(picture: Picture, signal: AbortSignal): Promise<string> {
    const svg = this.#queue.then(() => this.#drawNow(picture, signal));
    this.#queue = svg.catch(() => {});
    return svg;
  }

  async stop(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }

  async #drawNow(picture: Picture, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    // `once` reports a failure; this listener keeps one that comes after it from ending the process.
    this.#worker ??= new Worker(workerPath('chart-svg')).on('error', () => {});
    try {
      this.#worker.postMessage(picture);
      const [svg] = await once(this.#worker, 'message', { signal });
      return svg;
    } catch (error) {
      // A late answer would be taken for the next picture's.
      await this.stop();
      throw error;
    }
  }
}
