import type { Bus } from '@tallybus/bus/bus';
import type { RunLogs } from '@tallybus/bus/run-logs';
import type { Logger } from '@tallybus/runtime/logger';
import type { Environment } from '@tallybus/runtime/settings';
import type { Store } from '@tallybus/store/store';
import type { ActiveRuns } from './run/active-runs.ts';
import type { Limits } from './settings.ts';

/** What one supervisor process is connected to, and what its runs share. */
export interface Supervisor {
  /** Names this process in the claims that it makes. */
  worker: string;
  bus: Bus;
  store: Store;
  logs: RunLogs;
  logger: Logger;
  env: Environment;
  limits: Limits;
  activeRuns: ActiveRuns;
}
