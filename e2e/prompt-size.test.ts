import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, onTestFinished, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { chartAugust } from './sales-script.ts';

test("the demo's first prompt, tools included, is under 1,500 tokens", async () => {
  const stack = await startDemoStack();
  onTestFinished(() => stack.stop());
  stack.model.script([chartAugust]);
  await stack.ask(
    'Show paid sales by region for August 2026, sorted by amount descending, as a bar chart in CNY yuan',
  );
  const [{ messages, tools }] = stack.model.requests;
  const prompt = messages.map(({ content }) => content).join('\n') + JSON.stringify(tools);
  expect(prompt).toContain('order_status');
  expect(countTokens(prompt)).toBeLessThan(1500);
});
