import type { ChartSpec } from '@tallybus/contracts/chart';
import type { Language } from '@tallybus/contracts/language';
import { comparisonSuffixes } from './compiler/merged-query.ts';
import { chartTitle, formatFilters, getUnit } from './describe-plan.ts';
import type { ReportPlan } from './planner.ts';

const maxCaptionLength = 300;

/** Infers missing chart fields from the request's columns. Explicit fields are preserved. */
export function inferChart(
  plan: ReportPlan,
  asked: Partial<ChartSpec>,
  language: Language,
): ChartSpec {
  const { groups, grain } = plan;
  const x = asked.x ?? grain ?? groups[0];
  const type = x ? (asked.type ?? (grain ? 'line' : 'bar')) : 'number';
  const stated = Object.entries(asked).filter(([, value]) => value !== undefined);
  return {
    x,
    series: groups.find((name) => name !== x),
    ...selectValueColumns(plan, asked, type, language),
    title: chartTitle(plan, language).slice(0, maxCaptionLength),
    subtitle: formatFilters(plan, language).join(' · ').slice(0, maxCaptionLength) || undefined,
    ...Object.fromEntries(stated),
    type,
  };
}

/** Metrics in another unit than the first go on a second axis. */
function selectValueColumns(
  { metrics, lag, groups }: ReportPlan,
  asked: Partial<ChartSpec>,
  type: ChartSpec['type'],
  language: Language,
): Pick<ChartSpec, 'y' | 'y2' | 'unit'> {
  const shown = metrics.filter(({ name }) => asked.y?.includes(name) ?? true);
  const units = shown.map((metric) => getUnit(metric, language));
  const hasAxes = ['bar', 'line', 'area'].includes(type) && groups.length === 1;
  const columns = (onFirstAxis: boolean): string[] =>
    shown
      .filter((_, index) => (!hasAxes || units[index] === units[0]) === onFirstAxis)
      .flatMap(({ name }) =>
        lag && (hasAxes || type === 'number') ? [name, name + comparisonSuffixes.previous] : name,
      );
  const otherUnits = new Set(units.filter((unit) => unit !== units[0]));
  const second = asked.y ? [] : columns(false);
  return {
    y: columns(true),
    unit: otherUnits.size === 0 || second.length > 0 ? units[0] : undefined,
    y2:
      second.length > 0
        ? { columns: second, unit: otherUnits.size === 1 ? [...otherUnits][0] : undefined }
        : undefined,
  };
}
