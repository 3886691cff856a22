import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withInertBlocks } from './inert-blocks.ts';
import { hasTypedChart, withoutTypedCharts } from './typed-charts.ts';

async function expectWhereverCut(filter, text: string, expected: string) {
  const cuts = fc.uniqueArray(fc.nat(text.length)).map((at) => at.sort((a, b) => a - b));
  const property = fc.property(cuts, (at) => {
    let shown = '';
    const sink = filter({
      write(delta) {
        shown += delta;
      },
      reset() {},
      end() {},
    });
    for (const [index, start] of [0, ...at].entries()) sink.write(text.slice(start, at[index]));
    sink.end();
    expect(shown).toBe(expected);
  });
  await fc.assert(property, { seed: 11 });
}

test('chart blocks are dropped and all else is kept, wherever the stream is cut', async () => {
  const text = 'Use `x`.\n```sql\nSELECT 1\n```\n```echarts\n{"data":[1]}\n```\nDone ``';
  await expectWhereverCut(withoutTypedCharts, text, 'Use `x`.\n```sql\nSELECT 1\n```\n\nDone ``');
});

test.each([
  'I never write a ```echarts block.\nThe total is 5.',
  'The fence is ```echarts\n\nThe total is 5.',
  '```echarts``` is the fence.\nThe total is 5.',
  'It is `` ```echarts ``, or ~~~echarts here.\n{a} is a set.',
  '```sql\nSELECT 1\n```\n\n{region} is a placeholder.',
  '1. Run:\n   ~~~sql\n   SELECT 1\n\n   ~~~\n   {region} is a placeholder.',
])('prose is kept intact: %j', async (text) => {
  await expectWhereverCut(withInertBlocks, text, text);
  await expectWhereverCut(withoutTypedCharts, text, text);
  expect(hasTypedChart(text)).toBe(false);
});

test('a chart block that starts within a line is dropped', async () => {
  const text = 'See: ```echarts {"data":[1]}``` Done';
  await expectWhereverCut(withoutTypedCharts, text, 'See:  Done');
  expect(hasTypedChart(text)).toBe(true);
});

test.each([
  ['```echarts is the fence.\nDone', '\\`\\`\\`echarts is the fence.\nDone'],
  ['```sql\nx\n```\n```\n{a: 1}\n```', '```sql\nx\n```\n```json5\n{a: 1}\n```'],
  ['> ```sql\n\n> ```\n> {a: 1}', '> ```sql\n\n> ```json5\n> {a: 1}'],
  ['See ```json\n{a: 1}', 'See ```json5\n{a: 1}'],
  ['```json\n{"series":[]}\n```\nDone ~', '```json5\n{"series":[]}\n```\nDone ~'],
  ['````\n\n  {title: 1}\n````', '````json5\n\n  {title: 1}\n````'],
  ['> ~~~ text x\n> {bar: 1}', '> ~~~json5\n> {bar: 1}'],
  ['~~~ECharts\noption = {}\n~~~', '~~~json5\noption = {}\n~~~'],
  ['```e&#99;harts\nx\n```', '```json5\nx\n```'],
  ['```json\n[1]\n```\n```js\nlet a;\n```', '```json\n[1]\n```\n```js\nlet a;\n```'],
])('a block that a client would draw becomes code: %j', async (text, expected) => {
  await expectWhereverCut(withInertBlocks, text, expected);
  await expectWhereverCut(withoutTypedCharts, text, expected);
});
