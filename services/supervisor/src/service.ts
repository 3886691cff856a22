import { hostname } from 'node:os';
import { verifyAccessValuesOverBus } from '@tallybus/authorization/access-values';
import { runQueue } from '@tallybus/contracts/job';
import type { Service } from '@tallybus/runtime/service';
import { startMaintenance } from './maintenance/maintenance.ts';
import { republishUndeliverableRuns } from './maintenance/requeue-orphaned-runs.ts';
import { ActiveRuns } from './run/active-runs.ts';
import { performJob } from './run/perform-job.ts';
import { readLimits } from './settings.ts';
import type { Supervisor } from './supervisor.ts';

export async function startSupervisor(
  options: Pick<Supervisor, 'bus' | 'store' | 'logger' | 'env'>,
): Promise<Service> {
  const { bus, env } = options;
  verifyAccessValuesOverBus(options.store.db, bus);
  const limits = readLimits(env);
  const [jobs, logs] = await Promise.all([bus.openQueue(runQueue), bus.openRunLogs()]);
  const activeRuns = new ActiveRuns(options);
  const worker = `${hostname()}/${process.pid}`;
  const supervisor: Supervisor = { ...options, worker, logs, limits, activeRuns };

  const upkeep = startMaintenance(supervisor, jobs);
  const working = await jobs.work({
    concurrency: limits.concurrency,
    handle: (job, delivery) => performJob(supervisor, job, delivery),
    onUndeliverable: (runIds) => republishUndeliverableRuns(supervisor, jobs, runIds),
  });

  return {
    async stop() {
      const handover = setTimeout(() => activeRuns.handOver(), limits.drainMs);
      await Promise.all([working.stop(), upkeep.stop()]);
      clearTimeout(handover);
      await activeRuns.stop();
    },
  };
}
