import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { defineQueue } from '@tallybus/contracts/subject';
import { createLogger } from '@tallybus/runtime/logger';
import { startTestServer } from '@tallybus/testing/test-servers';
import { describe, test, vi } from 'vitest';
import { z } from 'zod';
import { connectBus } from './bus.ts';
import { connectToNats } from './connect.ts';

const stream = 'TALLYBUS_JOBS';
const oneHourMs = 3_600_000;
const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 50_000, interval: 50 });

/** A private NATS server with one queue, and direct access to that queue's consumer. */
async function startQueue({ onTestFinished }) {
  const nats = await startTestServer('nats');
  const env = { TALLYBUS_NATS_URL: nats.url, TALLYBUS_LOG_LEVEL: 'silent' };
  const logger = createLogger(env);
  const logError = vi.spyOn(logger, 'error');
  const bus = await connectBus({ env, logger, name: 'test' });
  const connection = await connectToNats(env, 'test');
  const manager = await jetstreamManager(connection);
  const queue = await bus.openQueue(defineQueue({ name: 'jobs', job: z.string() }));
  const consumer = await manager.jetstream().consumers.get(stream, 'workers');
  const handledJobs: string[] = [];
  const longJob = Promise.withResolvers<void>();
  const workers = [];
  onTestFinished(async () => {
    longJob.resolve();
    await Promise.all(workers.map((worker) => worker.stop()));
    await Promise.all([bus.close(), connection.close()]);
    await nats.remove();
  });

  async function startWorker(options = {}) {
    const handle = async (job) => {
      handledJobs.push(job);
      if (job.startsWith('long')) await longJob.promise;
    };
    workers.push(await queue.work({ concurrency: 4, handle, ...options }));
  }

  /** Leaves the job pending in the consumer, which does not redeliver it. */
  async function publishUndeliverable(job) {
    await queue.publish(job, job);
    (await consumer.next()).nak(oneHourMs);
    await connection.flush();
  }

  const dependencies = { nats: nats.process, bus, manager, queue, consumer, logError };
  return { ...dependencies, handledJobs, startWorker, publishUndeliverable };
}

describe.concurrent('a stalled queue', { timeout: 60_000 }, () => {
  test('is repaired when its consumer redelivers deleted messages instead of new jobs', async (context) => {
    const { nats, bus, queue, consumer, handledJobs, startWorker } = await startQueue(context);
    if (!nats) return context.skip('a container cannot be restarted');
    // The oldest job stays in the stream, so the server does not discard the later sequences.
    await queue.publish('long', 'long');
    for (let index = 0; index < 200; index++) await queue.publish(`done${index}`, 'done');
    const [, ...messages] = await Array.fromAsync(await consumer.fetch({ max_messages: 201 }));
    const stateFile = join(nats.folder, 'data/jetstream/$G/streams', stream, 'obs/workers/o.dat');
    await waitUntil(async () => (await readFile(stateFile).catch(() => '')).length > 400);
    await cp(stateFile, join(nats.folder, 'o.dat'));
    for (const message of messages) await message.ackAck();
    await nats.stop();
    await waitUntil(() => !bus.connected);
    await cp(join(nats.folder, 'o.dat'), stateFile);
    await nats.start();
    await waitUntil(() => bus.connected);

    await startWorker();
    await waitUntil(() => handledJobs.includes('long'));
    await queue.publish('new', 'new');
    await waitUntil(() => handledJobs.includes('new'));
    context.expect(handledJobs).toEqual(['long', 'new']);
  });

  test('is repaired when it omits one job, and jobs in progress are not repeated', async (context) => {
    const { queue, logError, handledJobs, startWorker, publishUndeliverable } =
      await startQueue(context);
    const longJobs = ['long1', 'long2', 'long3'];
    await publishUndeliverable('omitted');
    await Promise.all([startWorker(), startWorker(), startWorker()]);
    for (const job of longJobs) await queue.publish(job, job);
    await waitUntil(() => handledJobs.includes('omitted'));
    await queue.publish('last', 'last');
    await waitUntil(() => handledJobs.includes('last'));
    context.expect(handledJobs.toSorted()).toEqual(['last', ...longJobs, 'omitted']);
    context.expect(logError.mock.calls[0][0]).toEqual({ queue: 'jobs', jobCount: 1 });
  });

  test('is repaired when its consumer is missing', async (context) => {
    const { manager, queue, handledJobs, startWorker } = await startQueue(context);
    await startWorker();
    await manager.consumers.delete(stream, 'workers');
    await queue.publish('new', 'new');
    await waitUntil(() => handledJobs.length > 0);
    context.expect(handledJobs).toEqual(['new']);
  });

  test('fails readiness until repaired, and reports the jobs that a repair missed', async (context) => {
    const { bus, queue, handledJobs, startWorker, publishUndeliverable } =
      await startQueue(context);
    const recreateConsumer = vi.spyOn(queue, 'recreateConsumer');
    recreateConsumer.mockRejectedValueOnce(new Error('Permissions Violation'));
    const onUndeliverable = vi.fn(async () => {});
    await publishUndeliverable('omitted');
    await startWorker({ onUndeliverable });
    await waitUntil(() => recreateConsumer.mock.calls.length > 0);
    await context.expect(bus.checkQueues()).rejects.toThrow('The jobs queue is stalled');

    await waitUntil(() => handledJobs.length > 0 && onUndeliverable.mock.calls.length > 0);
    context.expect(onUndeliverable).toHaveBeenCalledWith(['omitted']);
    await vi.waitFor(() => bus.checkQueues(), 20_000);
  });

  test('is not confused with a full worker, or with a job that keeps failing', async (context) => {
    const [full, failing] = await Promise.all([startQueue(context), startQueue(context)]);
    for (const job of ['long', 'waiting']) await full.queue.publish(job, job);
    await full.startWorker({ concurrency: 1 });
    await failing.queue.publish('failing', 'failing');
    const handle = vi.fn(() => Promise.reject(new Error('The database is unreachable.')));
    await failing.startWorker({ handle });
    // Retries are a second apart, so these outlast the detection of a stall.
    await waitUntil(() => handle.mock.calls.length > 12);
    context.expect(full.handledJobs).toEqual(['long']);
    context.expect([...full.logError.mock.calls, ...failing.logError.mock.calls]).toEqual([]);
  });
});
