import type { Intent } from '../intent.ts';
import {
  applyGrouping,
  type Clause,
  type Context,
  getName,
  isChineseTerm,
  type Match,
  selectMetric,
} from './clause.ts';

function applyRanking(match: Match, intent: Intent): void {
  const { number, dimension, which, top, most, metric } = match;
  applyGrouping(match, intent);
  intent.picked = {
    count: number && Number(number.value),
    plural: Boolean(dimension?.plural || which?.plural),
  };
  if (top ?? most) intent.rank = top ?? most;
  if (metric) rankBy(match, intent);
}

function rankBy(match: Match, intent: Intent): void {
  selectMetric(match, intent);
  if (match.most) intent.rank = match.most;
  intent.order.push({ by: getName(match.metric) });
}

function applyThreshold(match: Match, intent: Intent): void {
  const { metric, comparator, number } = match;
  applyGrouping(match, intent);
  selectMetric(match, intent);
  intent.thresholds.set(getName(metric), { [getName(comparator)]: number?.value });
}

const isFirstThreshold = ({ metric }: Match, { intent }: Context): boolean =>
  !intent.thresholds.has(getName(metric));

/** "Sales over 100" alone might mean single orders, so a threshold must name what it keeps. */
export const thresholds: Clause[] = [
  'which? dimension with? aggregate? metric comparator unit? number unit?',
  'which? dimension with? comparator unit? number unit? metric',
  'aggregate? metric comparator number unit? dimension',
].map((pattern) => ({
  pattern,
  topic: 'other',
  when: (match, context) =>
    isFirstThreshold(match, context) &&
    (match.with || match.dimension?.plural || isChineseTerm(match.comparator)),
  apply: applyThreshold,
}));

const hasNoRanking = (_: Match, { intent }: Context): boolean => !intent.rank;

const hasNoSelection = (_: Match, { intent }: Context): boolean => !intent.rank && !intent.picked;

export const rankings: Clause[] = [
  ...[
    'top number? classifier? most? metric? dimension',
    'number? most metric? dimension',
    'aggregate? metric most number? classifier? dimension',
    'aggregate? metric top number classifier? dimension',
    'most number classifier? dimension',
    'number top dimension',
    'which? number? classifier? dimension with? most aggregate? metric',
    'which number? classifier? dimension',
  ].map(
    (pattern): Clause => ({
      pattern,
      topic: 'other',
      when: (match, context) =>
        hasNoSelection(match, context) &&
        !(match.top && match.most && match.top.name !== match.most.name) &&
        // "By region, highest sales" and "每个地区最高销售额" ask for each region's largest row.
        context.before?.kind !== 'by' &&
        (match.number || !isChineseTerm(match.top)),
      apply: applyRanking,
    }),
  ),
  ...['most aggregate? metric', 'aggregate? metric most'].map(
    (pattern): Clause => ({
      pattern,
      topic: 'other',
      when: (_, { intent }) => intent.picked && !intent.rank,
      apply: rankBy,
    }),
  ),
  // "销售额最高的地区是哪个"
  {
    pattern: 'which',
    when: ({ which }, { intent, after }) =>
      intent.rank && !which?.plural && (!after || after.kind === 'pause'),
  },
  {
    pattern: 'top number classifier?',
    topic: 'other',
    when: (match, context) => hasNoRanking(match, context) && context.after?.kind !== 'metric',
    apply: ({ top, number }, intent) => {
      intent.rank = top;
      intent.picked = { count: Number(number?.value), plural: true };
    },
  },
];
