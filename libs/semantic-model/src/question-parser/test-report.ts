import type { ReportDefinition } from '@tallybus/contracts/report-definition';
import { bindReport } from '../binder.ts';
import { parseDay } from '../calendar.ts';
import { type ParseResult, parseQuestion } from './read.ts';
import type { ReadRequest } from './read-request.ts';
import { reportWords, valueWords } from './vocabulary.ts';

const paid = {
  where: { status: 'PAID' },
  qualifiers: ['paid', 'paid orders', '已支付', '已支付订单'],
};

const definition: ReportDefinition = {
  label: 'Shop',
  table: 'orders',
  time: { column: 'paid_at' },
  metrics: {
    sales: {
      label: { en: 'Paid sales', zh: '销售额' },
      synonyms: ['revenue', 'amount', 'sell', 'selling', '金额', '卖'],
      aggregate: 'sum',
      column: 'amount',
      unit: 'CNY',
      ...paid,
    },
    orders: {
      label: { en: 'Paid orders', zh: '订单数' },
      synonyms: ['order count', '订单'],
      aggregate: 'count',
      ...paid,
    },
    refunds: { aggregate: 'sum', column: 'amount', unit: 'CNY', where: { status: 'REFUNDED' } },
  },
  dimensions: {
    region: {
      label: { en: 'Region', zh: '地区' },
      column: 'region',
      values: { 华东: ['East'], 华南: ['South'], 华北: ['North'] },
    },
    team: { column: 'team' },
    brand: { column: 'brand' },
  },
};

const types = {
  paid_at: 'datetime',
  amount: 'decimal',
  status: 'text',
  region: 'text',
  team: 'text',
  brand: 'text',
};
const columns = Object.entries(types).map(([name, type]) => ({ name, type, comment: '' }));
const report = bindReport(definition, {
  timezone: 'UTC',
  find: (name) => ({ name, columns, primaryKey: [] }),
});
const values = new Map([
  ['region', ['华东', '华南', '华北']],
  ['team', ['IT', 'Apollo', '12']],
  ['brand', ['Apollo', 'Not Just Shoes']],
]);
const words = [reportWords(report), valueWords(report, values)];

/** Reads a question about a small shop, on 15 October 2026. */
export function readShop(question: string, previous?: ReadRequest): ParseResult {
  return parseQuestion(question, { report, words, previous, today: parseDay('2026-10-15') });
}
