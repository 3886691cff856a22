import { expect, test } from 'vitest';
import { formatChartMarkdown, formatResultMarkdown } from './markdown.ts';

const result = (rows, rest = {}) => ({
  id: 'r',
  columns: [{ name: 'paid_amount', type: 'text' as const }],
  rows,
  rowCount: rows.length,
  truncated: false,
  sql: '',
  filters: [],
  queriedAt: '',
  ...rest,
});

test('a value stays one cell of text, and NULL is not empty or zero', () => {
  const rows = [['a|b\n![x](http://h) <img> ```'], [null], [''], [0]];
  expect(formatResultMarkdown(result(rows), 'en').split('\n')).toEqual([
    '| paid_amount |',
    '| --- |',
    '| a\\|b !\\[x\\](http://h) &lt;img&gt; \\`\\`\\` |',
    '| NULL |',
    '|  |',
    '| 0 |',
  ]);
});

test('neither SQL nor a chart label can close its block', () => {
  expect(formatResultMarkdown(result([], { sql: "SELECT '\n```\n'" }), 'en')).toContain(
    '````sql\n',
  );
  const option = { xAxis: { data: ['```<think>'] } };
  const [, json] = formatChartMarkdown(option).split('\n');
  expect(json).not.toMatch(/[`<]/);
  expect(JSON.parse(json)).toEqual(option);
});

test('a chart label that looks like a function cannot be found as one', () => {
  const option = { xAxis: { data: ['a: function (){return 1}', 'b: (x) => {x}', '\function('] } };
  const [, json] = formatChartMarkdown(option).split('\n');
  expect(json).not.toMatch(/function\s*\(|=>/);
  expect(JSON.parse(json)).toEqual(option);
});

test('rows left out of the text, and rows cut from the result, are both stated', () => {
  const rows = Array(1000).fill(['x'.repeat(996)]);
  const markdown = formatResultMarkdown(result(rows, { truncated: true }), 'en');
  expect(markdown).toContain('Showing the first 64 of 1000 rows.');
  expect(markdown).toContain('Truncated: the query has more than these 1000 rows.');
});

test('warnings, checks that did not run and annotations precede the table, as text', () => {
  const checks = [
    { code: 'a', status: 'passed', message: 'No join repeats rows.' },
    { code: 'b', status: 'not_run', message: 'The probe timed out.' },
    { code: 'c', status: 'warning', message: "No row has country = '<b>\n*'." },
  ];
  const checked = result([], { checks, annotations: [{ code: 'd', message: '2 rows tie.' }] });
  expect(formatResultMarkdown(checked, 'en').split('\n\n')).toEqual([
    "> **Warning:** No row has country = '&lt;b&gt; \\*'.",
    '> Not checked: The probe timed out.',
    '> Note: 2 rows tie.',
    'No rows.',
  ]);
  expect(formatResultMarkdown(checked, 'zh')).toMatch(/^> \*\*警告/);
});
