import type { Bus } from '@tallybus/bus/bus';
import type { WorkQueue } from '@tallybus/bus/work-queue';
import type { ingestionQueue } from '@tallybus/contracts/knowledge';
import type { Logger } from '@tallybus/runtime/logger';
import type { Store } from '@tallybus/store/store';

/** What one replica is connected to. */
export interface Rag {
  bus: Bus;
  store: Store;
  logger: Logger;
  jobs: WorkQueue<typeof ingestionQueue.job>;
  /** Aborts when the replica stops. */
  stopping: AbortSignal;
}
