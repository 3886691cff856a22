import type { Failure } from '@tallybus/contracts/errors';
import type { RunEvent } from '@tallybus/contracts/events';
import type { TurnSummary } from '@tallybus/contracts/run-outcome';
import { asData } from '../results/as-data.ts';
import { glimpse } from '../results/preview.ts';

const maxProseLength = 8000;

/** An answer as later prompts see it: results by reference, so that none is ever retyped. */
export function summarizeTurn(events: RunEvent[], error: Failure | undefined): TurnSummary {
  const parts = new Map<string | number, string>();
  let latestResultId: string | undefined;
  for (const event of events) {
    if (event.type === 'text') {
      const prose = (parts.get(event.stepId) ?? '') + event.delta;
      parts.set(event.stepId, prose.slice(0, maxProseLength));
    } else if (event.type === 'text.reset') {
      parts.delete(event.stepId);
    } else if (event.type === 'table' && !event.intermediate) {
      latestResultId = event.result.id;
      parts.set(event.seq, asData('shown table', glimpse(event.result)));
    } else if (event.type === 'tool' && !event.readOnly) {
      parts.set(event.seq, asData('tool called', event.tool));
    } else if (event.type === 'chart') {
      latestResultId = event.resultId;
      parts.set(event.seq, asData('shown chart', { resultId: event.resultId, chart: event.spec }));
    }
  }
  if (error) parts.set('', asData('unfinished answer', error.message));
  return { text: [...parts.values()].join('\n'), latestResultId };
}
