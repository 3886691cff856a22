import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunkBlocks } from './chunk-blocks.ts';

const word = fc.constantFrom(
  'a',
  'refund',
  ' ',
  '. ',
  '\n',
  '\n\n',
  '地区',
  '。',
  '😀',
  'x'.repeat(70),
);
const text = fc.array(word, { maxLength: 60 }).map((words) => words.join(''));
const kinds = [{ kind: 'prose' }, { kind: 'heading', level: 1 }, { kind: 'row' }];
const blocks = fc.array(
  fc.tuple(fc.constantFrom(...kinds), text).map(([kind, text]) => ({ ...kind, text })),
);
const size = fc.integer({ min: 20, max: 200 });
const visible = (texts) => texts.join('').replace(/\s/g, '');

test('without overlap, the chunks are the text: nothing lost, nothing repeated', async () => {
  const property = fc.property(blocks, size, (blocks, size) => {
    const chunks = chunkBlocks(blocks, { size, overlap: 0 }).map(({ content }) => content);
    expect(visible(chunks)).toBe(visible(blocks.map(({ text }) => text)));
  });
  await fc.assert(property, { seed: 1 });
});

test('no chunk is too long or cuts a character in two', async () => {
  const property = fc.property(blocks, size, fc.nat(19), (blocks, size, overlap) => {
    const headed = blocks.map((block) => ({ ...block, header: 'a | b' }));
    for (const { content } of chunkBlocks(headed, { size, overlap })) {
      expect(content.length).toBeLessThanOrEqual(size);
      expect(content.isWellFormed()).toBe(true);
    }
  });
  await fc.assert(property, { seed: 1 });
});

test('a cut falls between sentences, and the overlap starts at a word', () => {
  const text = 'Refunds take five days. Fees are never refunded. Ask us.';
  const chunks = chunkBlocks([{ kind: 'prose', text }], { size: 45, overlap: 12 });
  expect(chunks.map(({ content }) => content)).toEqual([
    'Refunds take five days.',
    'five days. Fees are never refunded. Ask us.',
  ]);
});
