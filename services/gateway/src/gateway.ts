import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Bus } from '@tallybus/bus/bus';
import type { RunLogs } from '@tallybus/bus/run-logs';
import type { WorkQueue } from '@tallybus/bus/work-queue';
import type { jobSchema } from '@tallybus/contracts/job';
import type { Logger } from '@tallybus/runtime/logger';
import type { Environment } from '@tallybus/runtime/settings';
import type { Store } from '@tallybus/store/store';
import type { FastifyBaseLogger, FastifyInstance, RawServerDefault } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { Redis } from 'ioredis';
import type { Resource } from './crud/resource.ts';
import type { QueueDepthLimiter } from './features/runs/queue-depth-limiter.ts';
import type { RunLimits } from './features/runs/run-limits.ts';
import type { StorageMonitor } from './features/runs/storage-monitor.ts';

/** The gateway's connections and shared dependencies. */
export interface Gateway {
  bus: Bus;
  store: Store;
  redis: Redis;
  limits: RunLimits;
  jobs: WorkQueue<typeof jobSchema>;
  queueDepthLimiter: QueueDepthLimiter;
  storage: StorageMonitor;
  logs: RunLogs;
  /** Every CRUD resource, for route registration and reference checks. */
  resources: readonly Resource[];
  /** For how many days after a single sign-on the user's API keys are valid. */
  ssoKeyDays: number;
  /** Aborts when the gateway is stopping and will wait no longer for open responses. */
  closing: AbortSignal;
  logger: Logger;
  env: Environment;
}

/** A Fastify instance whose routes take their types from zod schemas. */
export type App = FastifyInstance<
  RawServerDefault,
  IncomingMessage,
  ServerResponse,
  FastifyBaseLogger,
  ZodTypeProvider
>;
