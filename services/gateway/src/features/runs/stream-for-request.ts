import type { ServerResponse } from 'node:http';
import { TallybusError } from '@tallybus/contracts/errors';
import type { RunEvent } from '@tallybus/contracts/events';
import type { Identity } from '@tallybus/contracts/identity';
import type { Gateway } from '../../gateway.ts';
import { cancelRun } from './cancel.ts';
import type { RunEventStream } from './run-event-stream.ts';

/**
 * Streams a run's events for a protocol that cancels by closing the request. A client disconnect
 * cancels the run; a gateway shutdown does not.
 */
export async function* streamForRequest(
  gateway: Gateway,
  identity: Identity,
  eventStream: RunEventStream,
  response: ServerResponse,
): AsyncGenerator<RunEvent> {
  const { closing } = gateway;
  const closeStream = (): void => eventStream.close();
  response.once('close', closeStream);
  closing.addEventListener('abort', closeStream);
  if (response.destroyed || closing.aborted) closeStream();
  try {
    for await (const event of eventStream) {
      yield event;
      if (event.type === 'run.finished') return;
    }
  } finally {
    closing.removeEventListener('abort', closeStream);
  }
  if (closing.aborted) {
    const message = 'The gateway is restarting. The answer will be stored in this conversation.';
    throw new TallybusError('service_unavailable', message);
  }
  await cancelRun(gateway, identity, eventStream.runId);
}
