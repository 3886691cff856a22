import { isNumeric } from '@tallybus/answer/result-predicates';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { Lineage } from '@tallybus/sql/analysis/lineage/analyze-lineage';

/** Marks the additive columns of `result`, and whether it is partial. */
export function annotateResult(result: ReportData, lineage: Lineage): ReportData {
  const { additiveColumns, partialFromRowCount } = lineage;
  const isAligned = additiveColumns.length === result.columns.length;
  return {
    ...result,
    columns: result.columns.map(({ additive: _, ...column }, index) =>
      isAligned && additiveColumns[index] !== undefined && isNumeric(column)
        ? { ...column, additive: additiveColumns[index] }
        : column,
    ),
    partial: result.rowCount >= partialFromRowCount,
  };
}
