import {
  type ChartRestriction,
  findRestriction,
  isNonFinite,
  restrictSpec,
} from '@tallybus/answer/chart-rules';
import { hasNoData, isNumeric } from '@tallybus/answer/result-predicates';
import type { ChartSpec } from '@tallybus/contracts/chart';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { type Field, findField, listColumns } from './fields.ts';
import { quote, refuse } from './refuse.ts';
import { type Wording, wordingFor } from './wording.ts';

/** A spec whose names have been found in a result that is fit to chart. */
export interface ChartInput {
  spec: ChartSpec;
  result: ReportData;
  y: [Field, ...Field[]];
  y2: Field[];
  series: Field | undefined;
  /** Of the `y` columns, when they share one. */
  unit: string | undefined;
  wording: Wording;
  /** Why `spec` draws plain values instead of the requested shares or stack. */
  restriction: ChartRestriction | undefined;
}

const maxPoints = 20_000;

/** Ignoring one of these would draw something other than what was asked for. */
const typesByOption = {
  series: ['bar', 'line', 'area', 'scatter', 'heatmap'],
  y2: ['bar', 'line', 'area'],
  top: ['bar', 'line', 'area', 'pie', 'heatmap'],
};

export function readChartInput(requested: ChartSpec, result: ReportData): ChartInput {
  checkResult(result);
  checkOptions(requested);
  const restriction = findRestriction(requested, result);
  const spec = restrictSpec(requested, result);
  const [first, ...rest] = spec.y.map((name) => findMeasure(result, name, 'y'));
  if (!first) refuse(`y needs a numeric column. ${listColumns(result.columns)}`);
  const y: ChartInput['y'] = [first, ...rest];
  const y2 = spec.y2?.columns.map((name) => findMeasure(result, name, 'y2')) ?? [];
  checkMeasures([...y, ...y2], result);
  if (spec.type !== 'number') checkFiniteValues([...y, ...y2], result);
  const series = spec.series ? findField(result.columns, spec.series, 'series') : undefined;
  const unit = spec.unit || sharedUnit(y);
  const wording = wordingFor(textSample(requested, result));
  return { spec, result, y, y2, series, unit, wording, restriction };
}

export function findX({ spec, result }: ChartInput): Field {
  if (!spec.x) refuse(`A ${spec.type} chart needs x. ${listColumns(result.columns)}`);
  return findField(result.columns, spec.x, 'x');
}

export function onlyMeasure({ spec, y }: ChartInput): Field {
  if (y.length > 1)
    refuse(`A ${spec.type} chart takes one y column. Name one, or use a bar chart.`);
  return y[0];
}

export function sharedUnit(fields: Field[]): string | undefined {
  return fields.every(({ unit }) => unit === fields[0]?.unit) ? fields[0]?.unit : undefined;
}

export function checkPointCount(points: number): void {
  if (points <= maxPoints) return;
  refuse(
    `The chart would have ${points} points, and the limit is ${maxPoints}. ` +
      'Group by a coarser period, filter in the query, or set top.',
  );
}

function checkResult(result: ReportData): void {
  if (result.truncated || result.rows.length < result.rowCount) {
    refuse(
      `The result is truncated at ${result.rows.length} rows, so a chart of it would mislead. ` +
        'Aggregate or filter in the query until every row fits.',
    );
  }
  if (hasNoData(result)) {
    refuse('The result is empty or all NULL, so there is no data to chart. Check the filters.');
  }
}

function checkOptions(spec: ChartSpec): void {
  for (const [option, types] of Object.entries(typesByOption)) {
    if (!spec[option as keyof ChartSpec] || types.includes(spec.type)) continue;
    refuse(`A ${spec.type} chart has no ${option}. Remove it, or use one of: ${types.join(', ')}.`);
  }
}

function findMeasure({ columns }: ReportData, name: string, role: string): Field {
  const field = findField(columns, name, role);
  if (isNumeric(field)) return field;
  refuse(
    `${role} names ${quote(field.name)}, which is ${field.type}, not numeric. The measure goes ` +
      `in y and the category in x, also in a horizontal chart. ${listColumns(columns)}`,
  );
}

function checkMeasures(measures: Field[], { rows }: ReportData): void {
  const twice = measures.find((a, place) => measures.findIndex((b) => b.index === a.index) < place);
  if (twice) refuse(`${quote(twice.name)} is named twice in y and y2. Name each column once.`);
  if (rows.every((row) => measures.every(({ index }) => row[index] === null))) {
    const names = measures.map(({ name }) => quote(name)).join(', ');
    refuse(`Every value of ${names} is NULL, so there is no data to chart. Check the query.`);
  }
}

function checkFiniteValues(measures: Field[], { rows }: ReportData): void {
  const isFiniteValue = (cell: Cell | undefined): boolean => cell !== null && !isNonFinite(cell);
  if (rows.some((row) => measures.some(({ index }) => isFiniteValue(row[index])))) return;
  const names = measures.map(({ name }) => quote(name)).join(', ');
  refuse(`Every value of ${names} is NaN, infinite or NULL, so there is no data to chart.`);
}

function textSample({ title, x, series }: ChartSpec, { columns, rows }: ReportData): string {
  const shown = [x?.toLowerCase(), series?.toLowerCase()];
  const labels = columns.flatMap(({ name }, index) =>
    shown.includes(name.toLowerCase()) ? rows.slice(0, 12).map((row) => row[index]) : [],
  );
  return [title, ...columns.map(({ name }) => name), ...labels].join(' ');
}
