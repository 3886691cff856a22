import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventStreamReader } from '../../event-stream-reader.ts';
import { ReplyBuilder } from '../../reply-builder.ts';
import { CompletionAssembler } from './assembler.ts';

const settings = { seed: 1, numRuns: 300 };
const words = fc
  .array(fc.constantFrom('a', ' ', '\n', '<', '</', '</thi', '华', '😀', '"', '}'))
  .map((parts) => parts.join(''));
const turn = fc.record({
  reasoning: words,
  text: fc
    .tuple(words, fc.constantFrom('', '<think>quoted</think>'))
    .map((parts) => `A${parts.join('')}`),
  calls: fc.array(
    fc.record({
      name: fc.constantFrom('one', 'two'),
      arguments: words.map((sql) => JSON.stringify({ sql })),
    }),
    { maxLength: 3 },
  ),
  reasoningIn: fc.constantFrom('reasoning_content', 'reasoning', 'think', 'thought'),
  index: fc.constantFrom('counted', 'zero', 'absent'),
  id: fc.constantFrom('first', 'every', 'same', 'absent'),
  newline: fc.constantFrom('\n', '\r\n'),
  sizes: fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
});

function split(text, sizes) {
  const pieces = [];
  for (let at = 0; at < text.length; at += pieces.at(-1).length) {
    pieces.push(text.slice(at, at + sizes[pieces.length % sizes.length]));
  }
  return pieces;
}

function callDeltas({ calls, index, id, sizes }) {
  return calls.flatMap((call, position) =>
    split(call.arguments, sizes).map((piece, at) => ({
      tool_calls: [
        {
          index: { counted: position, zero: 0 }[index],
          id: { first: at === 0 ? `c${position}` : '', every: `c${position}`, same: 'c' }[id],
          function: { name: at === 0 || id === 'every' ? call.name : null, arguments: piece },
        },
      ],
    })),
  );
}

function toStream(given) {
  const { reasoning, text, reasoningIn, sizes, newline } = given;
  const tagged = reasoningIn.startsWith('th');
  const content = tagged ? `\n<${reasoningIn}>${reasoning}</${reasoningIn}>\n\n${text}` : text;
  const deltas = [
    ...split(tagged ? '' : reasoning, sizes).map((piece) => ({ [reasoningIn]: piece })),
    ...split(content, sizes).map((piece) => ({ content: piece })),
    ...callDeltas(given),
  ];
  const choices = [...deltas.map((delta) => ({ delta })), { finish_reason: 'stop' }];
  const events = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}`);
  return [': keep-alive', ...events].join(newline + newline);
}

function read(pieces) {
  const shown = { text: '', reasoning: '' };
  const builder = new ReplyBuilder({
    onText: (delta) => {
      shown.text += delta;
    },
    onReasoning: (delta) => {
      shown.reasoning += delta;
    },
  });
  const reader = new EventStreamReader(new CompletionAssembler(builder));
  for (const piece of pieces) reader.read(piece);
  return { reply: reader.finish().reply, shown };
}

test('gives the same turn wherever deltas and packets break, in every dialect', async () => {
  await fc.assert(
    fc.property(turn, (given) => {
      const { reply, shown } = read(split(toStream(given), given.sizes));
      expect(shown).toEqual({ text: given.text, reasoning: given.reasoning });
      expect(reply.text).toBe(given.text);
      expect(reply.toolCalls).toMatchObject(given.calls);
      expect(new Set(reply.toolCalls.map(({ id }) => id)).size).toBe(given.calls.length);
    }),
    settings,
  );
});

test('takes no shorter stream for a whole one', async () => {
  await fc.assert(
    fc.property(turn, fc.nat(), (given, cut) => {
      const stream = toStream(given);
      expect(() => read([stream.slice(0, cut % stream.length)])).toThrow();
    }),
    settings,
  );
});
