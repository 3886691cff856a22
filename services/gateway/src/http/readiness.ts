import type { Dependencies } from '@tallybus/runtime/readiness';
import type { Gateway } from '../gateway.ts';

type Connections = Pick<Gateway, 'bus' | 'store' | 'redis' | 'storage'>;

export function getReadinessDependencies({
  bus,
  store,
  storage,
  redis,
}: Connections): Dependencies {
  return {
    NATS: () => bus.flush(),
    // A queue is checked only where its workers share this process.
    queues: () => bus.checkQueues(),
    MySQL: () => store.pool.query('SELECT 1'),
    Redis: () => redis.ping(),
    storage: () => storage.check(),
  };
}
