import type { Cell } from '@tallybus/contracts/report-data';
import type { ChangeExplanation, explainChange } from '@tallybus/contracts/reports';
import {
  type BoundAggregate,
  type BoundMetric,
  createInvalidReportError,
  getAggregates,
} from '@tallybus/semantic-model/bound-report';
import { getClockTime } from '@tallybus/semantic-model/calendar';
import {
  attributeChange,
  type Comparison,
  type DimensionBreakdown,
  getChange,
  getValue,
  type Measurement,
  parseAmount,
} from '@tallybus/semantic-model/change-attribution';
import { compileBreakdown } from '@tallybus/semantic-model/compiler/breakdown';
import { describePlan } from '@tallybus/semantic-model/describe-plan';
import { limitToElapsedSpan, planRequest } from '@tallybus/semantic-model/planner';
import type { z } from 'zod';
import { resolveFilterValues } from './filter-values.ts';
import { openReports, type ReportServices } from './open-report.ts';

/** Leaves most of a source's connection pool to other questions. */
const maxConcurrentQueries = 4;

/** Runs one query for the totals and one for each dimension, whatever its number of values. */
export async function explainMetricChange(
  services: ReportServices,
  { scope, request, language }: z.output<typeof explainChange.request>,
  signal: AbortSignal,
): Promise<ChangeExplanation> {
  const [open] = await openReports(services, scope, signal);
  const { report, today, view } = open;
  const { metric: metricName, period, compare, filters } = request;
  const metrics = metricName === undefined ? undefined : [metricName];
  const requested = planRequest(report, { metrics, period, compare, filters }, today);
  if (requested.thresholds.length > 0) {
    throw createInvalidReportError('filters must name dimensions, not metrics.');
  }
  const resolved = await resolveFilterValues(open, requested, language);
  const plan = limitToElapsedSpan(resolved.plan, getClockTime(report.zone));
  const metric = plan.metrics[0] as BoundMetric;
  const terms = splitMetric(metric);
  const scale = 'percent' in metric.definition && metric.definition.percent ? 100 : 1;

  async function readBreakdown(dimension?: string): Promise<DimensionBreakdown> {
    const query = compileBreakdown({ ...plan, metrics: terms }, dimension, view.dialect, today);
    const { rows, truncated } = await open.lookUp(query);
    const groups = rows.map(([value = null, ...cells]) => ({
      value,
      current: toMeasurement(cells.slice(0, terms.length), scale),
      previous: toMeasurement(cells.slice(terms.length), scale),
    }));
    return { dimension: dimension ?? '', groups, isIncomplete: truncated };
  }

  const notes = resolved.annotations.map(({ message }) => message);
  const reading = [describePlan(plan, language), ...notes].join(' ');
  const total: Comparison | undefined = (await readBreakdown()).groups[0];
  const isUndefined = ({ denominator }: Measurement): boolean => denominator?.isZero() ?? false;
  if (!total || isUndefined(total.current) || isUndefined(total.previous)) {
    throw createInvalidReportError(`"${metric.name}" has no value to compare. ${reading}`);
  }
  const breakdowns: DimensionBreakdown[] = [];
  const pending = [...report.dimensions.keys()];
  while (pending.length > 0) {
    const batch = pending.splice(0, maxConcurrentQueries);
    breakdowns.push(...(await Promise.all(batch.map(readBreakdown))));
  }
  const additive = terms.every(({ definition }) => ['sum', 'count'].includes(definition.aggregate));
  return {
    current: getValue(total.current).toFixed(),
    previous: getValue(total.previous).toFixed(),
    change: getChange(total).toFixed(),
    contributions: attributeChange(total, breakdowns, additive),
    additive,
    reading,
  };
}

/** The aggregates to query: a ratio's numerator and denominator, or an average's sum and count. */
function splitMetric(metric: BoundMetric): BoundAggregate[] {
  const { aggregate } = metric.definition;
  const aggregates = getAggregates(metric);
  const unsupported = aggregates.find(({ definition }) =>
    ['min', 'max', ...(aggregate === 'ratio' ? ['average'] : [])].includes(definition.aggregate),
  );
  if (unsupported) {
    throw createInvalidReportError(
      `The change of "${metric.name}" cannot be split, because it uses aggregate "${unsupported.definition.aggregate}".`,
    );
  }
  const terms =
    aggregate === 'average'
      ? (['sum', 'count'] as const).flatMap((part) =>
          aggregates.map((it) => ({ ...it, definition: { ...it.definition, aggregate: part } })),
        )
      : aggregates;
  return terms.map((term, index) => ({ ...term, name: `_term${index}` }));
}

function toMeasurement([numerator, denominator]: Cell[], scale: number): Measurement {
  return {
    numerator: parseAmount(numerator).times(scale),
    denominator: denominator === undefined ? undefined : parseAmount(denominator),
  };
}
