import type { Dependencies } from './readiness.ts';

export interface Service {
  /** Given by a service that needs more than the bus and the store to be ready. */
  dependencies?: Dependencies;
  /** Takes no more work, finishes or hands over what it has, and lets go of what it opened. */
  stop(): Promise<void>;
}

/** Stops its parts one after another, in the order given. */
export function combineServices(...parts: Service[]): Service {
  return {
    async stop() {
      for (const part of parts) await part.stop();
    },
  };
}
