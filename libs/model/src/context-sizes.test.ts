import { expect, test } from 'vitest';
import { parseContextSizes } from './context-sizes.ts';

test.each([
  [
    'maximum context length is 8,192 tokens. However, you requested 9500 tokens (9000 in the messages, 500 in the completion)',
    8192,
    9000,
  ],
  ['{"type":"exceed_context_size_error","n_prompt_tokens":9000,"n_ctx":8192}', 8192, 9000],
  ['The input token count (9000) exceeds the maximum number of tokens allowed (8192).', 8192, 9000],
  ['The decoder prompt (length 9000) is longer than the maximum model length of 8192.', 8192, 9000],
  ['input length and `max_tokens` exceed context limit: 9000 + 500 > 8192', 8192, 9000],
  ['Range of input length should be [1, 8192]', 8192, undefined],
  ['Your input exceeds the context window of this model.', undefined, undefined],
])('%s', (text, contextTokens, promptTokens) => {
  expect(parseContextSizes(text)).toEqual({ contextTokens, promptTokens });
});
