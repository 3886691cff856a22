import { JetStreamApiError, type JetStreamManager, type StreamConfig } from '@nats-io/jetstream';

const nameInUse = 10058;

/** Creates the stream, or applies changed settings to the one that exists. */
export async function ensureStream(
  manager: JetStreamManager,
  config: Partial<StreamConfig> & { name: string },
): Promise<void> {
  try {
    await manager.streams.add(config);
  } catch (error) {
    if (!(error instanceof JetStreamApiError && error.code === nameInUse)) throw error;
    await manager.streams.update(config.name, config);
  }
}
