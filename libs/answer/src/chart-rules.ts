// The web app imports this module, so it imports only types from contracts: a value would bundle zod.
import type { ChartSpec } from '@tallybus/contracts/chart';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { hasNonadditiveSql, hasPartialSql, isUnannotated } from './unannotated-results.ts';

/** Why a chart cannot show shares or a stack. */
export type ChartRestriction = 'nonadditive' | 'partial';

const nonadditiveName =
  /\b(avg|average|mean|median|rate|ratio|price|per)\b|平均|人均|均价|单价|率/i;
const shareTerms = /%|％|\bshares?\b|percent|proportion|占比|比例|份额|百分|構成比|割合/i;

/** PostgreSQL's NaN and infinities, which a result holds as strings. */
export function isNonFinite(cell: Cell | undefined): boolean {
  return cell === 'NaN' || cell === 'Infinity' || cell === '-Infinity';
}

/** By exact name, or else in any letter case. Returns -1 if there is no such column. */
export function findColumnIndex({ columns }: ReportData, columnName: string): number {
  const exact = columns.findIndex(({ name }) => name === columnName);
  if (exact >= 0) return exact;
  return columns.findIndex(({ name }) => name.toLowerCase() === columnName.toLowerCase());
}

/** Whether the sum of a column is a meaningful number. */
export function canSumColumn({ columns, rows }: ReportData, index: number): boolean {
  return columns[index]?.additive === true && !rows.some((row) => isNonFinite(row[index]));
}

/** Whether nothing says that the column's sum is meaningless. Whoever asks for its shares decides. */
export function maySumColumn(result: ReportData, index: number): boolean {
  const column = result.columns[index];
  if (!column || result.rows.some((row) => isNonFinite(row[index]))) return false;
  if (column.additive !== undefined) return column.additive;
  if (isUnannotated(result) && hasNonadditiveSql(result, column.name)) return false;
  return !nonadditiveName.test(column.name.replace(/(?<=[a-z])(?=[A-Z])|_/g, ' '));
}

export function isPartial(result: ReportData): boolean {
  return isUnannotated(result) ? hasPartialSql(result) : result.partial === true;
}

export function showsShares({ type, stacked }: ChartSpec): boolean {
  return type === 'pie' || (stacked === 'percent' && ['bar', 'line', 'area'].includes(type));
}

export function findRestriction(spec: ChartSpec, result: ReportData): ChartRestriction | undefined {
  const isStacked = spec.stacked && (spec.series || spec.y.length > 1);
  if (!showsShares(spec) && !isStacked) return undefined;
  // Supplied rows have no SQL to analyze, and whoever supplied them asked for this chart.
  if (result.supplied) return undefined;
  if (!spec.y.every((name) => maySumColumn(result, findColumnIndex(result, name)))) {
    return 'nonadditive';
  }
  // The shares of several columns within one row do not depend on the other rows.
  const sumsRows = spec.type === 'pie' || spec.series !== undefined;
  return isPartial(result) && showsShares(spec) && sumsRows ? 'partial' : undefined;
}

/** `spec`, or a chart of the plain values if its shares or its stack would be wrong for `result`. */
export function restrictSpec(spec: ChartSpec, result: ReportData): ChartSpec {
  if (!findRestriction(spec, result)) return spec;
  const type = spec.type === 'pie' ? 'bar' : spec.type;
  return { ...removeShareCaptions(spec), type, stacked: undefined };
}

/** For drawing the plain values of a chart of shares: a caption such as "Orders (%)" is then wrong. */
export function removeShareCaptions(spec: ChartSpec): ChartSpec {
  if (!showsShares(spec)) return spec;
  const filterCaption = (caption?: string): string | undefined =>
    caption && shareTerms.test(caption) ? undefined : caption;
  return { ...spec, title: filterCaption(spec.title), unit: filterCaption(spec.unit) };
}
