import { defineBroadcast } from '@tallybus/contracts/subject';
import { z } from 'zod';
import type { Gateway } from '../../gateway.ts';

const callCancelled = defineBroadcast({
  name: 'tallybus.notice.mcp-cancel',
  notice: z.object({ call: z.string() }),
});

/** A cancellation uses a separate connection, and may arrive before its call. */
const earlyCancellationTtlMs = 5000;

/** An MCP client cancels a call with a second request, which any gateway may get. */
export class Cancellations {
  readonly #bus: Gateway['bus'];
  readonly #handlers = new Map<string, () => void>();
  readonly #earlyCancellations = new Set<string>();
  readonly stop: () => Promise<void>;

  constructor({ bus }: Gateway) {
    this.#bus = bus;
    const listener = bus.listen(callCancelled, ({ call }) => {
      const cancel = this.#handlers.get(call);
      if (cancel) return cancel();
      this.#earlyCancellations.add(call);
      setTimeout(() => this.#earlyCancellations.delete(call), earlyCancellationTtlMs).unref();
    });
    this.stop = () => listener.stop();
  }

  broadcast(call: string): void {
    this.#bus.notify(callCancelled, { call });
  }

  /** Returns an unsubscribe function. */
  watch(call: string, cancel: () => void): () => void {
    if (this.#earlyCancellations.has(call)) cancel();
    this.#handlers.set(call, cancel);
    return () => void this.#handlers.delete(call);
  }
}
