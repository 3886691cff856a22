import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readShop } from './test-report.ts';

/** A request on one line, or the reason why there is none. */
function summary(question, earlier?) {
  const reading = readShop(question, earlier && readShop(earlier).request);
  if ('fault' in reading) return `${reading.fault}: ${reading.words.join(', ')}`;
  const { metrics, dimensions, period, filters, order, top, compare, chart } = reading.request;
  return [
    metrics,
    dimensions.length > 0 && `by ${dimensions}`,
    period && `${period.from}/${period.to}`,
    filters && JSON.stringify(filters).replaceAll('"', ''),
    order?.map(({ by, direction }) => `${by}:${direction}`),
    top && `top ${top}`,
    compare,
    chart && (chart.type ?? 'chart'),
  ]
    .filter(Boolean)
    .join(' ');
}

const august = '2026-08-01/2026-09-01';
const september = '2026-09-01/2026-10-01';

const readings = {
  [`sales by region ${august} sales:desc bar`]: [
    'Show paid sales by region for August 2026, sorted by amount descending, as a bar chart in CNY yuan',
    'Show paid sales by region for August 2026, sorted by amount descending, as a bar chart in CNY yuan.',
    'Could you please draw a bar chart of revenue per region in Aug 2026, highest first?',
    'bar chart: August 2026 sales by region (RMB), from high to low',
    'Rank regions by sales for August 2026 in a column chart',
    'August 2026 sales for each region, in descending order, bar graph please',
    '请生成 2026 年 8 月各地区已支付销售额柱状图，按销售额降序，金额单位元',
    '按地区统计2026年8月已支付订单的销售额，从高到低排列，用柱状图展示，单位人民币元',
    '２０２６年８月各地区销售额排名，画个柱状图',
  ],
  [`sales by region ${august}`]: [
    "What were August 2026's paid sales broken down by region?",
    'How much did each region sell in August 2026?',
    'sales of paid orders by region, 2026-08',
    'I want a breakdown of total revenue by region for August',
    'sales across regions in August',
    '8月每个地区卖了多少钱？',
    '2026年8月销售额按地区分组',
    '8月各地区的销售额分别是多少',
  ],
  [`sales,orders by region ${august} sales:desc,region:asc`]: [
    '统计 2026 年 8 月各地区已支付订单的销售额和订单数，按销售额降序、地区名称升序排列。',
    'paid sales and paid orders by region in August, ordered by sales descending, then region ascending',
  ],
  [`orders ${september}`]: [
    'How many paid orders did we have last month?',
    'number of orders in September',
    '上个月一共有多少笔订单',
    '上月订单总数',
  ],
  'sales {region:[华东,华南]}': [
    'sales in East and South',
    'revenue for the East or South regions',
    '华东、华南地区的销售额合计',
  ],
  'sales by region {region:[华东,华南]}': [
    'East vs South sales',
    'compare sales in East and South',
    '华东和华南的销售额分别是多少',
  ],
  'sales by region sales:desc top 2': [
    'top 2 regions by sales',
    'Who are the top 2 regions by sales?',
    'the two best-selling regions',
    'Which 2 regions have the highest revenue?',
    'sales by region, top 2',
    '销售额最高的两个地区',
    '销售额前2名的地区',
  ],
  'orders by region orders:asc top 1': [
    'Which region has the fewest orders?',
    'the region with the lowest number of orders',
    '哪个地区的订单数最少',
  ],
  'sales by month sales:desc top 1': [
    'Which month had the highest sales?',
    '哪个月销售额最高',
    '销售额最高的月份是哪个？',
  ],
  'sales by region {sales:{gt:2000}}': [
    'regions with sales over 2,000 yuan',
    '销售额超过2000元的地区',
  ],
  'sales by month,region 2026-01-01/2027-01-01 line': [
    'monthly sales by region in 2026 as a line chart',
    'plot sales by month and region for this year as lines',
    '2026年每月各地区销售额折线图',
  ],
  'sales by month,region {region:[华东,华南]}': ['sales by month and region for East and South'],
  [`sales by day ${august}`]: [
    'daily sales in August',
    'sales trend for August',
    '8月每天的销售额',
  ],
  [`sales ${september} previous_period`]: [
    'September sales compared with the previous month',
    'sales in September vs August',
    'compare September sales with August',
    '9月销售额环比',
    'sales August vs September',
    '8月和9月的销售额对比',
  ],
  [`sales ${august} previous_year`]: [
    'August sales year-over-year',
    '8月销售额同比增长',
    'sales in August 2026 vs August 2025',
    '8月销售额与去年同期相比',
  ],
  'sales {team:[IT]}': ['sales for IT', 'IT sales', 'sales of the IT team'],
  'sales {team:[12]}': ['sales for team 12'],
  'sales {brand:[Apollo]}': ['sales for the brand Apollo'],
  'sales {brand:[Not Just Shoes]}': ['sales of not just shoes'],
  'sales by region pie': ['share of sales by region as a pie chart', '各地区销售额占比饼图'],
  'sales by region': [
    'shop report by region',
    'May I see sales by region?',
    'show us region-wise sales',
    'sales that were paid — broken out by region',
  ],
  'sales by region bar': ['get sales by region and draw it as a bar chart'],
  'sales,orders by month,region': ['monthly sales and orders by region'],
};
const good = Object.entries(readings).flatMap(([expected, questions]) =>
  questions.map((question) => [question, expected]),
);

test.each(good)('%s', (question, expected) => {
  expect(summary(question)).toBe(expected);
});

test.each([
  ['sales by region excluding East', 'unknown: excluding'],
  ['sales not in East', 'unknown: not'],
  ['sales for region != East', 'unknown: !='],
  ['sales for region !East', 'unknown: !'],
  ['除了华东的销售额', 'unknown: 除'],
  ['sales in Atlantis', 'unknown: Atlantis'],
  ['各地区销售额，单位万元', 'unknown: 万'],
  ['sales in USD', 'misplaced: USD'],
  ['销售额按日元', 'misplaced: 按, 日元'],
  ['Apollo brand sales', 'ambiguous: Apollo'],
  ['average sales by region', 'misplaced: average'],
  ['how many sales in August', 'misplaced: how many'],
  ['paid refunds', 'misplaced: paid'],
  ['sales in July and September', 'misplaced: September'],
  ['sales for Apollo', 'ambiguous: Apollo'],
  ['hello', 'incomplete: '],
])('%s is refused as %s', (question, expected) => {
  expect(summary(question)).toBe(expected);
});

test.each([
  'sales per order count',
  'sales per paid orders',
  'sales a day',
  'orders with refunds',
  'who made sales in August',
  'how do you calculate sales',
  '为什么8月有销售额',
  'sales growth in August',
  'top 2 regions by sales growth in August year over year',
  'sales as of August',
  'sales to August 2026',
  'sales by August 2026',
  'sales in North East',
  'sales for East and IT',
  'sales for it',
  'sales for 12',
  'sales over 2000',
  'highest sales by region',
  'top 3 sales by region',
  'top 2 regions by sales by month',
  'top 2 regions by sales ascending',
  'top 2 regions by sales and orders',
  'top 0 regions by sales',
  'sales by month descending',
  'sales by region and total',
  'sales by region as a pie chart and a bar chart',
  'sales by day and week',
  'share of sales by region',
  'list orders in August',
  'how many regions',
  'how many regions have sales',
  'how many months had sales',
  'how many paid regions',
  'sales in August vs March',
  'sales in August vs last month',
  'daily sales in August vs previous month',
  'top 3 regions',
  'sales in 2026 2025',
  'sales from East to South',
  '每个地区最高销售额',
  '日均销售额',
  '每个订单的销售额',
  '有多少个地区有销售额',
  '多少地区有销售额',
  'refunds of sales',
  'show US sales',
  'how many return orders',
  'How many orders did it have?',
  "the day's sales",
  '一个月的销售额',
  'sales by region and orders by team',
  'sales in East and orders by month',
  '华东销售额和总销售额',
  '8月比9月销售额增长多少',
  '8月销售额对比上月',
  'top 2 regions by sales in August vs September',
])('%s has no single reading', (question) => {
  expect(readShop(question)).toHaveProperty('fault');
});

describe('a follow-up', () => {
  const first = 'top 3 regions by sales in August 2025 as a bar chart';
  const period = '2025-08-01/2025-09-01';
  test.each([
    ['use September instead', 'sales by region 2025-09-01/2025-10-01 sales:desc top 3 bar'],
    ['那7月呢？', 'sales by region 2025-07-01/2025-08-01 sales:desc top 3 bar'],
    ['改成折线图', `sales by region ${period} sales:desc top 3 line`],
    ['Use a line chart', `sales by region ${period} sales:desc top 3 line`],
    ['make it a pie', `sales by region ${period} sales:desc top 3 pie`],
    ['as a table', `sales by region ${period} sales:desc top 3`],
    ['what about orders?', `orders by region ${period} orders:desc top 3 bar`],
    ['add orders', `sales,orders by region ${period} sales:desc top 3 bar`],
    ['by day', `sales by day ${period} bar`],
    ['only East', `sales by region ${period} {region:[华东]} sales:desc top 3 bar`],
    ['top 2', `sales by region ${period} sales:desc top 2 bar`],
    ['show all regions', `sales by region ${period} sales:desc bar`],
    ['for all time', 'sales by region sales:desc top 3 bar'],
    ['orders in August', `orders ${august}`],
    ['total orders', 'orders'],
    ['what were their orders?', 'misplaced: their'],
    ['break it down by day', 'misplaced: it'],
    ["what about that month's orders?", 'misplaced: that, month'],
    ['ascending', 'misplaced: ascending'],
    ['in dollars', 'misplaced: dollars'],
    ['without East', 'unknown: without'],
    ['thanks!', 'incomplete: '],
  ])('%s', (question, expected) => {
    expect(summary(question, first)).toBe(expected);
  });

  test.each([
    ['How many orders did it have?', 'orders'],
    ['它的订单数是多少', 'orders'],
    ['now show orders', 'orders'],
    ['show its sales by day', 'sales by day'],
    ['break that revenue down by team', 'sales by team'],
  ])('%s keeps the period and the filter', (question, subject) => {
    expect(summary(question, 'East sales in August')).toBe(`${subject} ${august} {region:[华东]}`);
  });
});

test('never ignores text inserted into a valid question', async () => {
  const negation = fc.constantFrom(
    'not',
    'no',
    'excluding',
    'except',
    'without',
    'other than',
    'non-',
    "isn't",
    '不',
    '非',
    '未',
    '除了',
    '不含',
    '没有',
  );
  const unknownWord = fc.stringMatching(/^zq[a-z]{1,6}$/);
  const unknownValue = fc.constantFrom(
    'in Atlantis',
    'for Zeus',
    'cancelled',
    '东北',
    '华中地区',
    '已取消',
  );
  const secondPeriod = fc.constantFrom(
    'March 2019',
    'and in Q1 2018',
    'or 2017',
    'yesterday',
    '2019年3月',
    '和前年',
  );
  const insertion = fc.oneof(
    fc.oneof(negation, unknownWord, unknownValue).map((text) => ({ text, isPeriod: false })),
    secondPeriod.map((text) => ({ text, isPeriod: true })),
  );
  await fc.assert(
    fc.property(
      fc.constantFrom(...good),
      insertion,
      fc.nat(),
      fc.boolean(),
      ([question, before], { text, isPeriod }, place, followsUp) => {
        fc.pre(!isPeriod || before.includes('/'));
        const gaps = [...question.matchAll(/^|$| |(?=\p{Script=Han})/gu)].map(({ index }) => index);
        const at = gaps[place % gaps.length];
        const changed = `${question.slice(0, at)} ${text} ${question.slice(at)}`;
        const after = summary(changed, followsUp ? 'sales by team' : undefined);
        // A period may become part of another, as 2017 does of "August", but then it shows.
        expect(after, changed).toMatch(isPeriod ? /^\w+: |201[789]-|2024-/ : /^\w+: /);
      },
    ),
    { seed: 6, numRuns: 1500 },
  );
});

test('parses or rejects any text without throwing', async () => {
  const word = fc.constantFrom(...good.flatMap(([question]) => question.split(' ')));
  const text = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.array(word).map((words) => words.join(' ')),
  );
  await fc.assert(
    fc.property(text, (question) => {
      const reading = readShop(question);
      expect('fault' in reading || reading.request.metrics.length > 0).toBe(true);
    }),
    { seed: 6, numRuns: 300 },
  );
});
