import type { WorkQueue } from '@tallybus/bus/work-queue';
import type { jobSchema } from '@tallybus/contracts/job';
import { repeat } from '@tallybus/runtime/repeat';
import { combineServices, type Service } from '@tallybus/runtime/service';
import { endLapsedApprovals } from '@tallybus/store/approvals';
import type { Supervisor } from '../supervisor.ts';
import { purgeDeletedLogs } from './purge-logs.ts';
import { requeueOrphanedRuns } from './requeue-orphaned-runs.ts';
import { readRetention } from './retention.ts';

/** Looks after the runs that no worker holds. Every supervisor does, and none needs a lock. */
export function startMaintenance(
  supervisor: Supervisor,
  jobs: WorkQueue<typeof jobSchema>,
): Service {
  const { store, logger, env } = supervisor;
  const applyRetention = readRetention(env);
  return combineServices(
    repeat({ everyMs: 1000, purpose: 'look for expired approvals', logger }, () =>
      endLapsedApprovals({ store, jobs }),
    ),
    repeat({ everyMs: 2000, purpose: 'look for stranded runs', logger }, () =>
      requeueOrphanedRuns(supervisor, jobs),
    ),
    repeat({ everyMs: 1000, purpose: 'purge the logs of deleted runs', logger }, (signal) =>
      purgeDeletedLogs(supervisor, jobs, signal),
    ),
    repeat({ everyMs: 60_000, purpose: 'delete what is past its retention', logger }, (signal) =>
      applyRetention(store.db, signal),
    ),
  );
}
