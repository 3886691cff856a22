import { setTimeout as sleep } from 'node:timers/promises';
import { TallybusError } from '@tallybus/contracts/errors';
import { defineQueue, defineRequest } from '@tallybus/contracts/subject';
import { startTestPlatform } from '@tallybus/testing/test-platform';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { connectBus } from './bus.ts';
import { LogFollower } from './log-follower.ts';

const platform = await startTestPlatform({ TALLYBUS_LOG_LEVEL: 'silent' });
const { bus } = platform;
afterAll(() => platform.stop());

const echo = (verb, idempotent = true) =>
  defineRequest({
    name: `tallybus.echo.${verb}`,
    request: z.string(),
    reply: z.string(),
    idempotent,
  });

function serve(subject, handler, on = bus) {
  const service = on.serve(subject, handler);
  onTestFinished(() => service.stop());
}

describe('requests', () => {
  test('a payload above the server limit travels by id, both ways', async () => {
    serve(echo('large'), (text) => `${text}!`);
    const text = '华东😀'.repeat(300_000);
    expect(await bus.request(echo('large'), text)).toBe(`${text}!`);
  });

  test('a code crosses the bus, and the text of an unexpected error does not', async () => {
    serve(echo('fail'), (kind) => {
      throw kind === 'known' ? new TallybusError('sql_refused', 'No.') : new Error('secret');
    });
    await expect(bus.request(echo('fail'), 'known')).rejects.toMatchObject({
      code: 'sql_refused',
      message: 'No.',
    });
    const error = await bus.request(echo('fail'), 'other').catch((thrown) => thrown);
    expect(error.code).toBe('internal');
    expect(error.message).not.toContain('secret');
  });

  test('aborting reaches the handler', async () => {
    const caller = new AbortController();
    let handlerSignal: AbortSignal | undefined;
    serve(echo('abort'), async (_, { signal }) => {
      handlerSignal = signal;
      caller.abort('stop');
      return sleep(30_000, '', { signal });
    });
    await expect(bus.request(echo('abort'), '', { signal: caller.signal })).rejects.toBe('stop');
    await vi.waitUntil(() => handlerSignal?.aborted, 10_000);
  });

  test('waits for a service that starts late, and names one that never does', async () => {
    const late = bus.request(echo('late'), 'hello');
    await bus.flush();
    serve(echo('late'), (text) => text);
    expect(await late).toBe('hello');
    await expect(bus.request(echo('never'), '', { noResponderTimeoutMs: 0 })).rejects.toThrow(
      'The echo service is not running',
    );
  });

  test('waits out an outage that begins late in a long request', async () => {
    const retryTimeoutMs = 200;
    const handler = vi.fn().mockResolvedValue('back');
    handler.mockImplementationOnce(async () => {
      await sleep(retryTimeoutMs + 50);
      throw new TallybusError('source_unavailable', 'Lost.', { retryAfterSeconds: 2 });
    });
    serve(echo('long'), handler);
    expect(await bus.request(echo('long'), '', { retryTimeoutMs })).toBe('back');
  });

  test('reports an outage that lasts', async () => {
    serve(echo('away'), () => {
      throw new TallybusError('source_unavailable', 'Lost.', { retryAfterSeconds: 2 });
    });
    await expect(bus.request(echo('away'), '', { retryTimeoutMs: 50 })).rejects.toThrow('Lost.');
  });

  test('tells a slow server from a dead one, and repeats only what is idempotent', async () => {
    const doomed = await connectBus({ ...platform, name: 'doomed' });
    const heard: string[] = [];
    for (const verb of ['again', 'once']) {
      doomed.serve(echo(verb), () => new Promise(() => heard.push(verb)));
    }
    await doomed.flush();
    const slowHandler = vi.fn(() => sleep(4500, 'slow'));
    serve(echo('slow'), slowHandler);

    const answers = Promise.allSettled([
      bus.request(echo('again'), ''),
      bus.request(echo('once', false), ''),
      bus.request(echo('slow'), ''),
    ]);
    await vi.waitUntil(() => heard.length === 2, 10_000);
    await doomed.close();
    for (const verb of ['again', 'once']) serve(echo(verb), () => 'second server');

    expect(await answers).toMatchObject([
      { value: 'second server' },
      { reason: { code: 'service_unavailable' } },
      { value: 'slow' },
    ]);
    expect(slowHandler).toHaveBeenCalledOnce();
  });
});

describe.concurrent('work queues', () => {
  test('jobs that outlast the acknowledgement wait run once each on two workers', async () => {
    const queue = await bus.openQueue(defineQueue({ name: 'slow', job: z.number() }));
    const started: number[] = [];
    const handle = async (job) => {
      started.push(job);
      await sleep(4000);
    };
    const workers = await Promise.all([1, 2].map(() => queue.work({ concurrency: 4, handle })));
    for (const job of [1, 2, 3]) await queue.publish(`job${job}`, job);
    await sleep(3800);
    await Promise.all(workers.map((worker) => worker.stop()));
    expect(started.sort()).toEqual([1, 2, 3]);
  });

  test('a full worker takes the rest when it has room, and a failed job comes again', async () => {
    const queue = await bus.openQueue(defineQueue({ name: 'many', job: z.number() }));
    const done = new Set();
    for (let job = 0; job < 20; job++) await queue.publish(`job${job}`, job);
    const worker = await queue.work({
      concurrency: 2,
      async handle(job, { attempt }) {
        await sleep(5);
        if (job === 7 && attempt === 1) throw new Error('once');
        done.add(job);
      },
    });
    await vi.waitUntil(() => done.size === 20, 30_000);
    await worker.stop();
    expect(done.has(7)).toBe(true);
  });
});

describe('run logs', () => {
  const record = (value) => [{ kind: 'record' as const, key: 'k', value }];

  test('a follower gets each accepted batch once, however late or slow it is', async () => {
    const logs = await bus.openRunLogs();
    let position = await logs.append('run1', record(0), 0);
    const follower = new LogFollower(logs, 'run1');
    onTestFinished(() => follower.close());
    expect(await logs.append('run1', record('fenced'), 0)).toBe('conflict');
    for (let value = 1; value < 100; value++) {
      await logs.append(`other${value}`, record('other'), 0);
      position = await logs.append('run1', record(value), position as number);
    }

    const values: unknown[] = [];
    for await (const batch of follower.batches({ replay: false })) {
      if (batch !== 'caught up') values.push(batch[0].value);
      if (values.length === 100) break;
    }
    expect(values).toEqual([...Array(100).keys()]);
  });

  test('live batches need no reread', async () => {
    const logs = await bus.openRunLogs();
    const follower = new LogFollower(logs, 'run2');
    onTestFinished(() => follower.close());
    const first = await logs.append('run2', record(1), 0);
    await logs.append('between', record(0), 0);
    await logs.append('run2', record('x'.repeat(300_000)), first as number);
    const read = vi.spyOn(logs, 'read');
    const batches = follower.batches({ replay: false });
    expect((await batches.next()).value).toEqual(record(1));
    expect((await batches.next()).value[0].value).toHaveLength(300_000);
    expect(read).not.toHaveBeenCalled();
  });
});
