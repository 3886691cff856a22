import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bindOption } from './bind-option.ts';
import { sampleResult } from './sample-result.ts';

const bind = (spec, result) => JSON.parse(JSON.stringify(bindOption(spec, result)));
const bar = { type: 'bar', x: 'k', y: ['v'] };
const pairs = (rows, overrides?) => sampleResult(['k:text', '+v:decimal'], rows, overrides);
const numbered = (count) => pairs(Array.from({ length: count }, (_, i) => [`c${i}`, '1']));
const sales = sampleResult(
  ['地区:text', '+amount:decimal:元', '+orders:integer:单'],
  [
    ['华东', '4000.00', 3],
    ['华南', '2400.00', 2],
    ['华北', '2000.00', 2],
    ['西部', '1200.00', 2],
  ],
);
const byRegion = { type: 'bar', x: '地区', y: ['amount'] };
const money = (cents) => (cents / 100).toFixed(2);
const categoryRows = fc
  .uniqueArray(
    fc.tuple(
      fc.string().map((text) => `k${text}`),
      fc.option(fc.integer({ min: -1e12, max: 1e12 })),
    ),
    { selector: ([key]) => key, minLength: 2 },
  )
  .filter((rows) => rows.some(([, cents]) => cents !== null));
const asResult = (rows) =>
  pairs(rows.map(([k, cents]) => [k, cents === null ? null : money(cents)]));

test('a bar has the rows in order, in the unit of its column', () => {
  expect(bind({ ...byRegion, y: ['AMOUNT'] }, sales)).toMatchObject({
    xAxis: { data: ['华东', '华南', '华北', '西部'] },
    yAxis: { name: '元' },
    series: [{ type: 'bar', data: [4000, 2400, 2000, 1200] }],
  });
});

test('chart values equal the rows', async () => {
  const property = fc.property(
    categoryRows,
    fc.constantFrom('bar', 'line', 'area'),
    (rows, type) => {
      const option = bind({ ...bar, type }, asResult(rows));
      expect(option.xAxis.data).toEqual(rows.map(([key]) => key));
      expect(option.series[0].data).toEqual(rows.map(([, c]) => (c === null ? null : c / 100)));
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('top keeps the largest and the total', async () => {
  const property = fc.property(categoryRows, fc.integer({ min: 1, max: 5 }), (rows, top) => {
    const { data } = bind({ ...bar, top }, asResult(rows)).series[0];
    const cents = data.map((value) => (value === null ? null : Math.round(value * 100)));
    const total = (list) => list.reduce((a, b) => a + (b ?? 0), 0);
    const ranked = (list) => list.filter((c) => c !== null).sort((a, b) => b - a);
    expect(total(cents)).toBe(total(rows.map(([, c]) => c)));
    expect(ranked(cents.slice(0, top))).toEqual(ranked(rows.map(([, c]) => c)).slice(0, top));
  });
  await fc.assert(property, { seed: 2 });
});

test('the rest is summed exactly, under a label that no category has', () => {
  const rows = [
    ['a', '0.10'],
    ['other', '1200.50'],
    ['b', '0.20'],
  ];
  const option = bind({ ...bar, type: 'pie', top: 1 }, pairs(rows));
  expect(option.series[0].data).toMatchObject([
    { name: 'other', value: 1200.5 },
    { name: 'Other*', value: 0.3 },
  ]);
  expect(option.title.subtext).toContain('Top 1 of 3');
  expect(bind({ ...byRegion, top: 2 }, sales).xAxis.data).toEqual(['华东', '华南', '其他']);
});

describe('sums and shares', () => {
  const rows = [...'54333'].map((value, index) => [`c${index}`, value]);
  const releasedColumns = [
    { name: 'k', type: 'text' },
    { name: 'v', type: 'decimal' },
  ];
  const unsummable = [
    ['averages', sampleResult(['k:text', 'v:decimal'], rows), /may not add up/],
    [
      'averages stored without lineage',
      pairs(rows, { columns: releasedColumns, sql: 'SELECT k, AVG(x) AS v FROM t GROUP BY k' }),
      /may not add up/,
    ],
    ['a partial result', pairs(rows, { partial: true }), /part of the total/],
    ['a column with NaN', pairs(rows.with(4, ['c4', 'NaN'])), /may not add up/],
  ];

  test.each([
    ['sums stored without lineage', { sql: 'SELECT k, SUM(x) AS v FROM t GROUP BY k' }],
    ['a stored column', { sql: 'SELECT k, v FROM t', partial: false }],
  ])('a pie of %s keeps its shares and its Other', (_, fields) => {
    const option = bind(
      { ...bar, type: 'pie', top: 2 },
      pairs(rows, { columns: releasedColumns, ...fields }),
    );
    expect(option.series).toMatchObject([
      { type: 'pie', data: [{ value: 5 }, { value: 4 }, { value: 9 }] },
    ]);
  });

  test.each(unsummable)('top on %s has no Other', (_, result) => {
    const option = bind({ ...bar, top: 2 }, result);
    expect(option.xAxis.data).toEqual(['c0', 'c1']);
    expect(option.series[0].data).toEqual([5, 4]);
    expect(option.title.subtext).toContain('Top 2 of 5; the rest are not shown');
  });

  test.each(unsummable)('a pie of %s is drawn as bars', (_, result, note) => {
    const option = bind({ ...bar, type: 'pie', title: 'Share of v', unit: '%' }, result);
    expect(option.series).toMatchObject([{ type: 'bar' }]);
    expect(option.title).toMatchObject({ text: 'v', subtext: expect.stringMatching(note) });
    expect(option.yAxis.name).toBeUndefined();
  });

  test('Other is a gap for a nonadditive column beside an additive one', () => {
    const result = sampleResult(
      ['k:text', '+v:decimal', 'mean:decimal'],
      rows.map((row) => [...row, '2']),
    );
    const { series } = bind({ ...bar, top: 2, y2: { columns: ['mean'] } }, result);
    expect(series.map(({ data }) => data)).toEqual([
      [5, 4, 9],
      [2, 2, null],
    ]);
  });
});

test.each(['NaN', 'Infinity', '-Infinity'])('%s is a gap, and a number chart prints it', (cell) => {
  const rows = [
    ['a', cell],
    ['b', '2'],
  ];
  const option = bind(bar, pairs(rows));
  expect(option.series[0].data).toEqual([null, 2]);
  expect(option.title.subtext).toContain('not drawn');
  const { series } = bind({ type: 'number', y: ['v'] }, pairs([rows[0]]));
  expect(series[0].detail.formatter).toBe(cell);
});

test('a second axis, and a horizontal chart', () => {
  expect(bind({ ...byRegion, y2: { columns: ['orders'] } }, sales)).toMatchObject({
    yAxis: [{ name: '元' }, { name: '单' }],
    series: [{ type: 'bar' }, { type: 'line', yAxisIndex: 1, data: [3, 2, 2, 2] }],
  });
  expect(bind({ ...byRegion, horizontal: true }, sales).yAxis.data[0]).toBe('华东');
});

describe('split by series', () => {
  const result = sampleResult(
    ['k:text', 's:text', '+v:integer'],
    [
      ['2026-01', 'a', 1],
      ['2026-03', 'a', 5],
      ['2026-01', 'b', 3],
      ['2026-02', 'b', 9],
      ['2026-01', 'c', 4],
    ],
  );
  const data = (spec) => bind({ ...bar, series: 's', ...spec }, result).series.map((s) => s.data);

  test('a missing pair is a gap, and periods are in order', () => {
    expect(data({})).toEqual([
      [1, null, 5],
      [3, 9, null],
      [4, null, null],
    ]);
  });
  test('percent', () => {
    expect(data({ stacked: 'percent' }).map(([first]) => first)).toEqual([12.5, 37.5, 50]);
  });
  test('a percent line shows each share, unstacked', () => {
    const { series } = bind({ ...bar, type: 'line', series: 's', stacked: 'percent' }, result);
    expect(series.map(({ data, stack }) => [data[0], stack])).toEqual([
      [12.5, undefined],
      [37.5, undefined],
      [50, undefined],
    ]);
  });
  test('a partial result has no percent stack', () => {
    const option = bind({ ...bar, series: 's', stacked: 'percent' }, { ...result, partial: true });
    expect(option.series.map(({ data }) => data[0])).toEqual([1, 3, 4]);
    expect(option.yAxis.name).toBeUndefined();
  });
  test('nonadditive series are neither stacked nor summed', () => {
    const averages = sampleResult(['k:text', 's:text', 'v:integer'], result.rows);
    const { series } = bind({ ...bar, series: 's', stacked: true, top: 2 }, averages);
    expect(series.map(({ name, stack }) => [name, stack])).toEqual([
      ['a', undefined],
      ['b', undefined],
    ]);
  });
  test('over time, top keeps series', () => {
    expect(data({ top: 1 })).toEqual([
      [3, 9, null],
      [5, null, 5],
    ]);
  });
  test('a heatmap has a cell for each row', () => {
    expect(data({ type: 'heatmap' })).toEqual([
      [
        [0, 0, 1],
        [2, 0, 5],
        [0, 1, 3],
        [1, 1, 9],
        [0, 2, 4],
      ],
    ]);
  });
});

test.each([
  ['d', '2028-02-28 2028-03-01', '2028-02-28 2028-02-29 2028-03-01'],
  ['d', '2026-08-03 2026-08-01', '2026-08-03 2026-08-02 2026-08-01'],
  ['d', '2026-08-03 2026-08-17', '2026-08-03 2026-08-10 2026-08-17'],
  ['d', '2025-12-01 2026-02-01', '2025-12-01 2026-01-01 2026-02-01'],
  ['d', '2026-01-31 2026-03-31', '2026-01-31 2026-02-28 2026-03-31'],
  ['d', '2026-01-01 2026-07-01', '2026-01-01 2026-04-01 2026-07-01'],
  ['d', '2026-02 2025-12', '2026-02 2026-01 2025-12'],
  ['d', '2026年9月 2026年11月', '2026年9月 2026年10月 2026年11月'],
  ['d', '2025-Q4 2026-Q2', '2025-Q4 2026-Q1 2026-Q2'],
  ['d', '2026-W52 2027-W01', '2026-W52 2026-W53 2027-W01'],
  ['yearweek', '202552 202602', '202552 202601 202602'],
  ['order_year', '2024 2026', '2024 2025 2026'],
  ['month', '1 3', '1 2 3'],
  ['store', '2024 2026', '2024 2026'],
  ['d', '2026-05 2026-01 2026-03', '2026-05 2026-01 2026-03'],
  ['d', '1970-01-02 2026-08-05', '1970-01-02 2026-08-05'],
  ['d', '0000-00-00 2026-08-05', '0000-00-00 2026-08-05'],
])('the axis %s of %s is %s', (x, given, expected) => {
  const labels = given.split(' ');
  const result = sampleResult(
    [`${x}:text`, 'v:integer'],
    labels.map((label) => [label, 1]),
  );
  const option = bind({ ...bar, x }, result);
  expect(option.xAxis.data.join(' ')).toBe(expected);
  expect(option.series[0].data).toEqual(
    expected.split(' ').map((l) => (labels.includes(l) ? 1 : null)),
  );
});

test('a ranking that falls in date order gets no gaps', () => {
  const result = pairs(
    [
      ['2026-01', '9'],
      ['2026-05', '1'],
    ],
    { sql: 'SELECT 1 ORDER BY `v` DESC' },
  );
  expect(bind(bar, result).xAxis.data).toHaveLength(2);
});

test('NULL, blank and long categories stay distinct', () => {
  const rows = [
    [null, '1'],
    ['', '2'],
    ['(NULL)', '3'],
    ['2033735037361704962', '4'],
  ];
  expect(bind(bar, pairs(rows)).xAxis.data).toEqual([
    '(NULL)*',
    '(blank)',
    '(NULL)',
    '2033735037361704962',
  ]);
});

test('a long fraction is rounded, not given the digits of a double', () => {
  expect(bind(bar, pairs([['a', '33.3333333333333333']])).series[0].data).toEqual([
    33.3333333333333,
  ]);
});

test('supplied data is marked', () => {
  expect(bind(bar, pairs([['a', '1']], { supplied: true })).title.subtext).toMatch(/Supplied/);
});

test('a name that looks like rich text stays out of the tooltip', () => {
  const option = bind(bar, pairs([['{a|b}', '1']]));
  expect(option.xAxis.data).toEqual(['{a|b}']);
  expect(option.tooltip).toMatchObject({ renderMode: 'richText', formatter: '{c}' });
});

test.each([
  ['no rows', bar, pairs([]), /empty/],
  ['only NULL values', bar, pairs([['a', null]]), /NULL/],
  ['a truncated result', bar, pairs([['a', '1']], { truncated: true }), /truncated/],
  ['a first page', bar, pairs([['a', '1']], { rowCount: 2 }), /truncated/],
  ['an unknown column', { ...byRegion, x: 'region' }, sales, /"region".*"地区" \(text\)/],
  [
    'an ambiguous column',
    bar,
    sampleResult(['k:text', 'v:integer', 'v:integer'], [['a', 1, 2]]),
    /ambiguous/,
  ],
  ['a text y', { ...byRegion, y: ['地区'] }, sales, /not numeric/],
  ['only NaN', bar, pairs([['a', 'NaN']]), /Every value of "v" is NaN/],
  ['text in a numeric column', bar, pairs([['a', 'many']]), /not a number/],
  [
    'a repeated x',
    bar,
    pairs([
      ['a', '1'],
      ['a', '2'],
    ]),
    /repeats "a"/,
  ],
  [
    'a negative slice',
    { ...bar, type: 'pie', top: 1 },
    pairs([
      ['a', '9'],
      ['b', '-1'],
      ['c', '2'],
    ]),
    /negative/,
  ],
  ['a number of several rows', { type: 'number', y: ['amount'] }, sales, /4 rows/],
  ['a stack of two units', { ...byRegion, y: ['amount', 'orders'], stacked: true }, sales, /units/],
  ['too many slices', { ...bar, type: 'pie' }, numbered(61), /Set top/],
  ['too many points', bar, numbered(20_001), /limit is 20000/],
])('%s is refused', (_, spec, result, message) => {
  expect(() => bind(spec, result)).toThrow(
    expect.objectContaining({ code: 'chart_invalid', message: expect.stringMatching(message) }),
  );
});
