import type { Identity } from '@tallybus/contracts/identity';
import type { Gateway } from '../../gateway.ts';
import { requireOwnRun } from './require-own-run.ts';
import { RunEventStream } from './run-event-stream.ts';

/** The events of an earlier or ongoing run with `seq` above `after`. */
export async function subscribeToRun(
  gateway: Gateway,
  identity: Identity,
  runId: string,
  after: number,
): Promise<RunEventStream> {
  await requireOwnRun(gateway.store, identity, runId);
  return new RunEventStream(gateway, { runId, replay: { identity, after } });
}
