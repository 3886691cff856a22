import type { ReportData } from '@tallybus/contracts/report-data';
import { comparisonSuffixes } from '@tallybus/semantic-model/compiler/merged-query';
import type { ReportPlan } from '@tallybus/semantic-model/planner';
import type { Lineage } from '@tallybus/sql/analysis/lineage/analyze-lineage';

/** The definitions of the metrics decide what is additive, whichever SQL they compile to. */
export function getReportLineage(
  { metrics, thresholds, top }: ReportPlan,
  result: ReportData,
): Lineage {
  const { previous, change } = comparisonSuffixes;
  const additiveNames = metrics
    .filter(({ definition }) => definition.aggregate === 'sum' || definition.aggregate === 'count')
    .flatMap(({ name }) => [name, name + previous, name + change]);
  return {
    additiveColumns: result.columns.map(({ name }) => additiveNames.includes(name)),
    partialFromRowCount: thresholds.length > 0 ? 0 : (top ?? Infinity),
  };
}
