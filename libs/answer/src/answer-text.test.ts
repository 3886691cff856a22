import { expect, test } from 'vitest';
import { AnswerText } from './answer-text.ts';

test('charts never make an answer too large to store', () => {
  const answer = new AnswerText('en');
  const streamed = [1_500_000, 1_500_000, 10].map((length) =>
    answer.add({ type: 'chart', option: { title: { text: 'x'.repeat(length) } } }),
  );
  expect(streamed.map((markdown) => markdown.includes('```echarts'))).toEqual([true, false, true]);
  expect(streamed[1]).toContain('too large');
  expect(answer.content).toBe(streamed.join(''));
});
