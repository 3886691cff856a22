import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextCallFilter } from './text-call-filter.ts';

const args = '{"sql":"SELECT 1"}';
const call = `{"name": "SqlAgent", "arguments": ${args}}`;

function filterText(text: string, deltaLength: number) {
  let shown = '';
  const filter = new TextCallFilter([{ name: 'SqlAgent' }], (delta) => {
    shown += delta;
  });
  for (let index = 0; index < text.length; index += deltaLength) {
    filter.write(text.slice(index, index + deltaLength));
  }
  const reply = filter.resolveReply({ text, toolCalls: [] });
  return { shown, calls: reply?.toolCalls.map((it) => `${it.name} ${it.arguments}`) };
}

test.each([
  [call, 1],
  [`<tool_call>\n${call}\n</tool_call>\n<tool_call>${call}`, 2],
  [`\`\`\`json\n${call}\n\`\`\``, 1],
  [`${call}\n${call}`, 2],
  [`[TOOL_CALLS][${call}, ${call}]`, 2],
  [`[TOOL_CALLS]SqlAgent[ARGS]${args}`, 1],
  [`<|python_tag|>{"name": "SqlAgent", "parameters": ${args}}`, 1],
  [`<function=SqlAgent>${args}</function>`, 1],
  [
    '<tool_call><function=SqlAgent>\n<parameter=sql>\nSELECT 1\n</parameter>\n</function></tool_call>',
    1,
  ],
  [`{"tool_calls": [{"type": "function", "function": ${call}}]}`, 1],
])('converts %j to tool calls and shows none of it', (text, callCount) => {
  const calls = Array(callCount).fill(`SqlAgent ${args}`);
  for (const deltaLength of [1, 4, 1000]) {
    expect(filterText(text, deltaLength)).toEqual({ shown: '', calls });
    expect(filterText(`One moment. ${text}`, deltaLength)).toEqual({
      shown: 'One moment. ',
      calls,
    });
  }
});

test.each([
  `<tool_call>${call.slice(0, -5)}`,
  args,
  `<tool_call>${call}</tool_call> is what the document says.`,
  '<tool_call>SqlAgent<arg_key>sql</arg_key></tool_call>',
])('neither runs nor shows %j', (text) => {
  expect(filterText(text, 3)).toEqual({ shown: '', calls: undefined });
});

test('shows prose unchanged, however it is split', async () => {
  const fragment = fc.constantFrom(
    '{"name": "Li"}',
    '```',
    'json\n',
    '[1]',
    ' a <b',
    '{',
    'the <tool_call> tag',
    ' ',
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fragment), fc.integer({ min: 1, max: 9 }), async (parts, length) => {
      expect(filterText(parts.join(''), length)).toEqual({ shown: parts.join(''), calls: [] });
    }),
    { seed: 1 },
  );
});
