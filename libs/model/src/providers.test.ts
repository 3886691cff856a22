import { expect, test } from 'vitest';
import { findProvider } from './providers.ts';

test.each([
  ['https://api.openai.com/v1', 'gpt-4.1', true, {}],
  ['https://api.openai.com/v1', 'o3', true, { reasoning_effort: 'medium' }],
  ['https://api.openai.com/v1', 'gpt-5.6', true, { reasoning_effort: 'none' }],
  [
    'https://dashscope.aliyuncs.com/compatible-mode/v1',
    'deepseek-v3',
    true,
    { enable_thinking: true },
  ],
  ['https://generativelanguage.googleapis.com/v1beta/openai', 'gemini', false, {}],
  ['https://open.bigmodel.cn/api/paas/v4', 'glm-4.7', false, { thinking: { type: 'disabled' } }],
  ['https://api.z.ai/api/paas/v4', 'glm-5.3', false, { reasoning_effort: 'low' }],
  ['http://localhost:11434/v1', 'qwen3', false, { reasoning_effort: 'none' }],
])('the host of %s outranks the provider code for %s', (url, model, on, fields) => {
  expect(findProvider(new URL(url), 'deepseek').getThinkingFields(on, model, true)).toEqual(fields);
});
