import type { Language } from '@tallybus/contracts/language';
import type { Condition } from '@tallybus/contracts/report-definition';
import {
  type BoundCondition,
  type BoundMetric,
  getAggregates,
  getFieldLabel,
} from './bound-report.ts';
import { type DateRange, formatIsoDay, isClosed, type Step, stepBack } from './calendar.ts';
import { getOwnConditions, getSharedConditions } from './compiler/metric-sql.ts';
import { getRequiredMetrics } from './compiler/select.ts';
import { formatBucketLabel } from './compiler/time-sql.ts';
import { formatList, getLabel, grainLabels } from './labels.ts';
import type { ReportPlan } from './planner.ts';

const signs = { not: '≠', gt: '>', gte: '≥', lt: '<', lte: '≤' };

const english = {
  by: (metrics: string, groups: string) => `${metrics} by ${groups}`,
  unit: (unit: string) => ` (${unit})`,
  top: (count: number, by: string) => `top ${count} by ${by}`,
  bottom: (count: number, by: string) => `bottom ${count} by ${by}`,
  first: (count: number, by: string) => `first ${count} by ${by}`,
  ties: (groups: string) => `ties are cut in the order of ${groups}`,
  allTime: 'all dates',
  range: (first: string, last: string) => `${first} to ${last}`,
  since: (first: string) => `since ${first}`,
  through: (last: string) => `through ${last}`,
  earlier: ({ grain, count }: Step) => `${count} ${grain}${count > 1 ? 's' : ''} earlier`,
  elapsedSpan: 'the same elapsed span, because the period is still running',
  asc: 'ascending',
  desc: 'descending',
  none: 'none',
  headings: ['Metric', 'Filters', 'Period', 'Compared with', 'Order', 'Shown'],
  heading: (name: string, text: string) => `${name}: ${text}.`,
};

const chinese: typeof english = {
  by: (metrics, groups) => `按${groups}统计的${metrics}`,
  unit: (unit) => `（${unit}）`,
  top: (count, by) => `${by}最高的 ${count} 项`,
  bottom: (count, by) => `${by}最低的 ${count} 项`,
  first: (count, by) => `按${by}排序的前 ${count} 项`,
  ties: (groups) => `并列时按${groups}顺序截取`,
  allTime: '全部日期',
  range: (first, last) => `${first} 至 ${last}`,
  since: (first) => `${first} 起`,
  through: (last) => `截至 ${last}`,
  earlier: ({ grain, count }) => `${count} ${grain === 'month' ? '个月' : grainLabels[grain].zh}前`,
  elapsedSpan: '本期尚未结束，按相同的已过时长对比',
  asc: '升序',
  desc: '降序',
  none: '无',
  headings: ['指标', '筛选', '期间', '对比', '排序', '仅显示'],
  heading: (name, text) => `${name}：${text}。`,
};

const wording = { en: english, zh: chinese };

export function getUnit({ definition }: BoundMetric, language: Language): string | undefined {
  const isPercent = definition.aggregate === 'ratio' && definition.percent;
  return getLabel(definition.unit, language) ?? (isPercent ? '%' : undefined);
}

/** Both days are included, which is how people read a range. */
export function formatRange({ start, end }: Partial<DateRange>, language: Language): string {
  const words = wording[language];
  const [first, last] = [start, end?.minus({ days: 1 })].map((day) => day && formatIsoDay(day));
  // An elapsed span ends within a day.
  if (first && end && +end !== +end.startOf('day')) {
    return words.range(first, end.toFormat('yyyy-MM-dd HH:mm', { locale: 'en-US' }));
  }
  if (first && last) return first === last ? first : words.range(first, last);
  return first ? words.since(first) : last ? words.through(last) : words.allTime;
}

function formatCondition(name: string, condition: Condition): string {
  const isTests = condition !== null && typeof condition === 'object' && !Array.isArray(condition);
  return Object.entries(isTests ? condition : { is: condition })
    .map(([test, values]) => {
      const list = [values].flat().map((value) => value ?? 'NULL');
      return `${name} ${signs[test as keyof typeof signs] ?? '='} ${list.join(' / ')}`;
    })
    .join(', ');
}

function formatColumnConditions(conditions: BoundCondition[]): string[] {
  return conditions.map(({ column, condition }) => formatCondition(column.name, condition));
}

/** Every condition but the period: the definition's own, and those asked for. */
export function formatFilters(plan: ReportPlan, language: Language): string[] {
  const label = (name: string): string => getFieldLabel(plan.report, name, language);
  const shared = getSharedConditions(getRequiredMetrics(plan));
  const parts = new Map(
    getRequiredMetrics(plan)
      .flatMap(getAggregates)
      .map((part) => [part.name, part]),
  );
  return [
    ...formatColumnConditions([...plan.report.where, ...shared]),
    ...[...parts.values()].flatMap((part) =>
      formatColumnConditions(getOwnConditions(part, shared)).map(
        (text) => `${text} (${label(part.name)})`,
      ),
    ),
    ...plan.filters.map(({ name, condition }) => formatCondition(label(name), condition)),
    ...plan.thresholds.map(({ metric, condition }) =>
      formatCondition(label(metric.name), condition),
    ),
  ];
}

function formatTopN(
  { report, top, order: [first] }: ReportPlan,
  language: Language,
): string | undefined {
  if (!top || !first) return undefined;
  const kind = !report.metrics.has(first.by)
    ? 'first'
    : first.direction === 'desc'
      ? 'top'
      : 'bottom';
  return wording[language][kind](top, getFieldLabel(report, first.by, language));
}

function formatSubject(plan: ReportPlan, language: Language, withUnits: boolean): string {
  const words = wording[language];
  const label = (name: string): string => getFieldLabel(plan.report, name, language);
  const metrics = plan.metrics.map((metric) => {
    const unit = withUnits && getUnit(metric, language);
    return label(metric.name) + (unit ? words.unit(unit) : '');
  });
  const groups = formatList(plan.groups.map(label), language);
  return groups ? words.by(formatList(metrics, language), groups) : formatList(metrics, language);
}

/** Such as `2026-08` for a whole month, and its days for anything else. */
function formatShortRange(span: Partial<DateRange>, language: Language): string {
  const whole = (['year', 'quarter', 'month'] as const).find(
    (grain) =>
      isClosed(span) &&
      +span.start.startOf(grain) === +span.start &&
      +span.start.plus({ [grain]: 1 }) === +span.end,
  );
  return whole && span.start ? formatBucketLabel(span.start, whole) : formatRange(span, language);
}

export function chartTitle(plan: ReportPlan, language: Language): string {
  const period = plan.report.time && formatShortRange(plan.span, language);
  const parts = [formatSubject(plan, language, false), period, formatTopN(plan, language)];
  return parts.filter(Boolean).join(' · ');
}

/** How the request was read, so that a person can check that it is what they meant. */
export function describePlan(plan: ReportPlan, language: Language): string {
  const { report, span, lag, grain } = plan;
  const words = wording[language];
  const label = (name: string): string => getFieldLabel(report, name, language);
  const top = formatTopN(plan, language);
  const texts = [
    formatSubject(plan, language, true),
    formatFilters(plan, language).join('; ') || words.none,
    report.time ? formatRange(span, language) + words.unit(report.zone) : words.allTime,
    lag &&
      (grain || !isClosed(span) ? words.earlier(lag) : formatRange(stepBack(span, lag), language)) +
        (plan.isElapsedSpan ? words.unit(words.elapsedSpan) : ''),
    formatList(
      plan.order.map(({ by, direction }) => `${label(by)} ${words[direction]}`),
      language,
    ),
    top && top + words.unit(words.ties(formatList(plan.groups.map(label), language))),
  ];
  return texts
    .flatMap((text, index) => (text ? words.heading(words.headings[index] ?? '', text) : []))
    .join(language === 'zh' ? '' : ' ');
}
