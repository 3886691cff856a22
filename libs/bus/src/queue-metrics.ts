import { metrics } from '@tallybus/runtime/metrics';
import type { z } from 'zod';
import type { WorkQueue } from './work-queue.ts';

/** Asks NATS only when metrics are collected. A queue that cannot be read is left out. */
export function observeQueues(queues: Map<string, WorkQueue<z.ZodType>>): void {
  if (!metrics) return;
  const { meter, queueJobs, queueAge } = metrics;
  meter.addBatchObservableCallback(
    async (result) => {
      await Promise.allSettled(
        [...queues].map(async ([queue, jobs]) => {
          const [{ waiting, working }, age] = await Promise.all([jobs.depth(), jobs.age()]);
          result.observe(queueJobs, waiting, { queue, state: 'waiting' });
          result.observe(queueJobs, working, { queue, state: 'working' });
          result.observe(queueAge, age, { queue });
        }),
      );
    },
    [queueJobs, queueAge],
  );
}
