import { defineBroadcast } from '@tallybus/contracts/subject';
import type { Service } from '@tallybus/runtime/service';
import { z } from 'zod';
import type { Bus } from './bus.ts';

export const heartbeatIntervalMs = 1000;
const heartbeatTtlMs = 2 * heartbeatIntervalMs;
/** Keeps a heartbeat far below the server's payload limit at any concurrency. */
const maxJobsPerHeartbeat = 1000;

const heartbeatSchema = z.object({
  keys: z.array(z.string()),
  jobIds: z.array(z.int()),
  isRepairing: z.boolean(),
});
type Heartbeat = z.infer<typeof heartbeatSchema>;

export type Broadcaster = Pick<Bus, 'notify' | 'listen'>;

export interface HeldJob {
  key: string;
  jobId: number;
}

/** How the workers of one queue tell each other which jobs they hold. */
export class WorkerHeartbeats implements Service {
  /** Called for the heartbeats of every worker, including this one. */
  onHeartbeat: ((heartbeat: Heartbeat) => void) | undefined;
  readonly #broadcaster: Broadcaster;
  readonly #subject: ReturnType<typeof defineBroadcast<typeof heartbeatSchema>>;
  readonly #subscription: Service;
  #recent: { jobIds: Set<number>; expiresAt: number }[] = [];

  constructor(broadcaster: Broadcaster, queueName: string) {
    this.#broadcaster = broadcaster;
    const name = `tallybus.notice.queue.${queueName}` as const;
    this.#subject = defineBroadcast({ name, notice: heartbeatSchema });
    this.#subscription = broadcaster.listen(this.#subject, (heartbeat) => {
      const now = Date.now();
      this.#recent = this.#recent.filter(({ expiresAt }) => expiresAt > now);
      this.#recent.push({ jobIds: new Set(heartbeat.jobIds), expiresAt: now + heartbeatTtlMs });
      this.onHeartbeat?.(heartbeat);
    });
  }

  reportJobs(jobs: HeldJob[]): void {
    for (let start = 0; start < jobs.length; start += maxJobsPerHeartbeat) {
      const batch = jobs.slice(start, start + maxJobsPerHeartbeat);
      const keys = batch.map(({ key }) => key);
      this.#send({ keys, jobIds: batch.map(({ jobId }) => jobId), isRepairing: false });
    }
  }

  announceRepair(): void {
    this.#send({ keys: [], jobIds: [], isRepairing: true });
  }

  isHeld(jobId: number): boolean {
    const now = Date.now();
    return this.#recent.some(({ jobIds, expiresAt }) => expiresAt > now && jobIds.has(jobId));
  }

  stop(): Promise<void> {
    return this.#subscription.stop();
  }

  #send(heartbeat: Heartbeat): void {
    // Applied here as well, because NATS permissions may deny the subject.
    this.onHeartbeat?.(heartbeat);
    this.#broadcaster.notify(this.#subject, heartbeat);
  }
}
