import { TallybusError } from '@tallybus/contracts/errors';
import type { StepOf } from '@tallybus/contracts/workflow/definition';
import { searchBases } from '../../knowledge/retrieve.ts';
import type { Step } from '../../run/step.ts';
import { type Done, done, type Flow } from '../flow.ts';
import { toValue } from '../value.ts';

export async function knowledgeStep(
  step: Step,
  { query = '{{question}}' }: StepOf<'knowledge'>,
  flow: Flow,
): Promise<Done> {
  const { passages, setback } = await step.once(() => searchBases(step.run, flow.text(query)));
  // Later steps would take a search that failed for one that found nothing.
  if (setback) throw new TallybusError('retrieval_failed', `The search failed. ${setback.message}`);
  const text = passages
    .map((passage) => `[${flow.passages.push(passage)}] ${passage.content}`)
    .join('\n\n');
  return done({
    status: passages.length > 0 ? 'completed' : 'empty',
    outputs: { text: () => toValue(text), count: () => toValue(passages.length) },
  });
}
