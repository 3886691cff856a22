import { addMarkers, type Clause, getName, selectMetric } from './grammar/clause.ts';
import { filters, groupings } from './grammar/dimensions.ts';
import { rankings, thresholds } from './grammar/rankings.ts';
import { sorting } from './grammar/sorting.ts';
import type { Term } from './term.ts';

const isConjunction = (term: Term | undefined): boolean =>
  term !== undefined && ['and', 'comma', 'with', 'also', 'versus'].includes(term.kind);

const metricClauses: Clause[] = [
  {
    pattern: 'aggregate? aggregate? qualifier? metric',
    topic: 'metric',
    when: ({ metric }, { intent, topic, before }) =>
      before?.kind !== 'by' &&
      // "The top 2 by sales and orders" might be ranked by either.
      !(intent.rank && topic === 'order' && before?.kind === 'and') &&
      // "East sales and total sales" asks for two numbers.
      !(before?.kind === 'and' && intent.metrics.includes(getName(metric))) &&
      // "Orders with refunds" is a filter, and not a list.
      (intent.metrics.every((name) => name === metric?.name) ||
        (isConjunction(before) && before?.kind !== 'with')),
    apply: selectMetric,
  },
  {
    // "Order count", "销售额合计", "sales by region in total"; but "and the total" asks for more.
    pattern: 'aggregate',
    when: ({ aggregate }, { before, after }) =>
      before?.kind === 'metric' ||
      (!isConjunction(before) && (aggregate?.name === 'total' || after?.kind === 'value')),
    apply: ({ aggregate }, { claims }) => aggregate && claims.push({ term: aggregate }),
  },
  {
    pattern: 'qualifier',
    when: (_, { before }) => before?.kind !== 'and' && before?.kind !== 'versus',
  },
  { pattern: 'unit' },
];

const periodClauses: Clause[] = [
  {
    pattern: 'versus|with|and|compare? comparison',
    topic: 'other',
    when: (_, { intent }) => !intent.baseline,
    apply: ({ comparison }, intent) => {
      intent.baseline = comparison;
    },
  },
  ...['versus|compare period', 'with|and period'].map(
    (pattern): Clause => ({
      pattern,
      topic: 'other',
      when: (match, { intent, terms }) =>
        !intent.baseline &&
        (match.versus || (intent.period && terms.some(({ kind }) => kind === 'compare'))),
      apply: ({ period }, intent) => {
        intent.baseline = period;
      },
    }),
  ),
  {
    pattern: 'period',
    topic: 'other',
    when: (_, { intent }) => !intent.period,
    apply: ({ period }, intent) => {
      intent.period = period;
    },
  },
];

const otherClauses: Clause[] = [
  {
    pattern: 'chart',
    topic: 'other',
    when: ({ chart }, { intent }) => !chart?.name || !intent.chart || intent.chart === chart.name,
    apply: ({ chart }, intent) => {
      intent.chart = chart?.name ?? intent.chart ?? '';
    },
  },
  { pattern: 'style|share|growth|instead|also|compare|separately|list|report', apply: addMarkers },
  { pattern: 'pause', topic: 'other' },
  { pattern: 'comma|all' },
  { pattern: 'and|with', when: (_, { after }) => after },
];

/** The grammar. The first matching clause applies at each term; parsing fails if none matches. */
export const clauses: Clause[] = [
  ...thresholds,
  ...rankings,
  ...sorting,
  ...filters,
  ...groupings,
  ...metricClauses,
  ...periodClauses,
  ...otherClauses,
];
