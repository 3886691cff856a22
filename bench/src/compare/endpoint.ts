import { once } from 'node:events';
import { join } from 'node:path';
import { startNode } from './node-process.ts';

/** Paced is 400 ms to the first token, then 80 tokens a second. Held replies wait for a change. */
export type Behaviour = 'instant' | 'paced' | 'held';

export interface Endpoint {
  url: string;
  /** Counts the requests that are being held, and those that came since the last change. */
  behave(behaviour: Behaviour): Promise<{ held: number; calls: number }>;
}

export async function startEndpoint(): Promise<Endpoint> {
  const script = join(import.meta.dirname, 'endpoint-process.ts');
  const { child, greeting } = await startNode([...process.execArgv, script]);
  return {
    url: String(greeting),
    async behave(behaviour) {
      child.send(behaviour);
      return (await once(child, 'message'))[0];
    },
  };
}
