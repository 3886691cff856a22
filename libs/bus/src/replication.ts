import type { NatsConnection } from '@nats-io/transport-node';
import { TallybusError } from '@tallybus/contracts/errors';
import type { StreamSettings } from './stream-settings.ts';

/** Replicas of NATS 2.9 come to disagree on conditional appends once a node has restarted. */
const oldestSound = '2.10.27';

export async function requireSoundReplication(
  connection: NatsConnection,
  { replicas }: StreamSettings,
): Promise<void> {
  const version = connection.info?.version ?? '';
  if (replicas === 1 || version.localeCompare(oldestSound, 'en', { numeric: true }) >= 0) return;
  await connection.close();
  const message = `Replicated streams need NATS ${oldestSound} or later, and this is ${version}, whose replicas can lose a run's events. Upgrade it, or set TALLYBUS_STREAM_REPLICAS=1.`;
  throw new TallybusError('invalid_request', message);
}
