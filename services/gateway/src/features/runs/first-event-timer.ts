import type { RunEvent } from '@tallybus/contracts/events';
import { metrics, secondsSince } from '@tallybus/runtime/metrics';

const outputEventTypes = new Set<RunEvent['type']>(['text', 'table', 'chart']);

/** Records the latency from admission to the first event and to the first output event. */
export function startFirstEventTimer(admittedAt: number): (event: RunEvent) => void {
  let hasOutput = false;
  return ({ seq, type }) => {
    if (seq === 1) metrics?.firstEvent.record(secondsSince(admittedAt));
    if (hasOutput || !outputEventTypes.has(type)) return;
    hasOutput = true;
    metrics?.firstOutput.record(secondsSince(admittedAt));
  };
}
