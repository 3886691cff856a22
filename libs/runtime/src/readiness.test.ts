import { TallybusError } from '@tallybus/contracts/errors';
import { expect, test } from 'vitest';
import { requireDependencies } from './readiness.ts';

test("readiness reports a dependency's own cause, and hides the text of other errors", async () => {
  const dependencies = {
    NATS: async () => {},
    MySQL: () => Promise.reject(new Error('connect ECONNREFUSED')),
    queues: () => Promise.reject(new TallybusError('service_unavailable', 'A queue is stalled.')),
  };
  await expect(requireDependencies(dependencies)).rejects.toMatchObject({
    message: 'MySQL is unreachable. A queue is stalled.',
  });
});
