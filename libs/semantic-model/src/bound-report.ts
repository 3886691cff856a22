import { TallybusError, type ValidationIssue } from '@tallybus/contracts/errors';
import type { Language } from '@tallybus/contracts/language';
import {
  type Aggregate,
  type Condition,
  type Dimension,
  type Grain,
  grains,
  type Metric,
  type ReportDefinition,
} from '@tallybus/contracts/report-definition';
import { getLabel, grainLabels } from './labels.ts';

export type ColumnKind = 'integer' | 'number' | 'date' | 'datetime' | 'boolean' | 'text';

export interface BoundColumn {
  /** The name by which the query knows the column's table. */
  alias: string;
  table: string;
  name: string;
  kind: ColumnKind;
  /** As the server spells it. */
  type: string;
}

export interface BoundCondition {
  column: BoundColumn;
  condition: Condition;
}

export interface BoundJoin {
  alias: string;
  table: string;
  pairs: { key: BoundColumn; earlier: BoundColumn }[];
}

export interface BoundAggregate {
  name: string;
  definition: Aggregate;
  /** The SQL that is aggregated, as text and columns. Empty for a count of rows. */
  argument: (string | BoundColumn)[];
  where: BoundCondition[];
}

export interface BoundRatio {
  name: string;
  definition: Extract<Metric, { aggregate: 'ratio' }>;
  numerator: BoundAggregate;
  denominator: BoundAggregate;
}

export type BoundMetric = BoundAggregate | BoundRatio;

export interface BoundDimension {
  name: string;
  definition: Dimension;
  column: BoundColumn;
  key?: BoundColumn;
}

export interface BoundTime {
  column: BoundColumn;
  storedIn: string;
}

/** A definition matched to the live schema. It holds only the fields that this user can use. */
export interface BoundReport {
  definition: ReportDefinition;
  table: string;
  zone: string;
  joins: BoundJoin[];
  where: BoundCondition[];
  time?: BoundTime;
  metrics: Map<string, BoundMetric>;
  dimensions: Map<string, BoundDimension>;
  /** Why each missing part is missing. */
  problems: ValidationIssue[];
}

export function createInvalidReportError(message: string): TallybusError {
  return new TallybusError('report_invalid', message);
}

export function isGrain(name: string): name is Grain {
  return (grains as readonly string[]).includes(name);
}

export function getAggregates(metric: BoundMetric): BoundAggregate[] {
  return 'numerator' in metric ? [metric.numerator, metric.denominator] : [metric];
}

export function getFieldLabel(report: BoundReport, name: string, language: Language): string {
  const field = report.metrics.get(name) ?? report.dimensions.get(name);
  const label = isGrain(name) ? grainLabels[name] : field?.definition.label;
  return getLabel(label, language) ?? name.replaceAll('_', ' ');
}

export function getColumnKind(type: string): ColumnKind {
  if (/^(timestamp|datetime)/i.test(type)) return 'datetime';
  if (/^date/i.test(type)) return 'date';
  if (/^bool/i.test(type)) return 'boolean';
  if (/^((tiny|small|medium|big)?int(eger|\d)?|year)\b/i.test(type)) return 'integer';
  return /^(decimal|numeric|float|double|real)/i.test(type) ? 'number' : 'text';
}

export function isNumber({ kind }: Pick<BoundColumn, 'kind'>): boolean {
  return kind === 'integer' || kind === 'number';
}
