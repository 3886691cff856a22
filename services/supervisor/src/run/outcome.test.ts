import { expect, test } from 'vitest';
import { getOutcome } from './outcome.ts';

test('an answer of many large parts is cut at the limit, and is not marked completed', () => {
  const delta = 'x'.repeat(400_000);
  const events = Array.from({ length: 50 }, (_, seq) => ({
    type: 'text',
    stepId: `s${seq}`,
    delta,
  }));
  const outcome = getOutcome(
    { question: 'Hello' },
    { events, stamps: [] },
    { status: 'completed' },
  );
  expect(outcome).toMatchObject({ status: 'failed', error: { code: 'budget_exceeded' } });
  expect(outcome.parts).toHaveLength(8);
  expect(outcome.content.length).toBeLessThan(3_500_000);
  expect(outcome.content.slice(-100)).toContain('cut at the limit');
});
