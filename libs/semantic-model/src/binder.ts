import { createFieldError, TallybusError, type ValidationIssue } from '@tallybus/contracts/errors';
import type {
  Aggregate,
  Dimension,
  Join,
  Metric,
  ReportDefinition,
  Where,
} from '@tallybus/contracts/report-definition';
import type { Table } from '@tallybus/sql/analysis/table';
import type { Dialect } from '@tallybus/sql/dialects/quoting';
import { dialects } from '@tallybus/sql/dialects/registry';
import { IANAZone } from 'luxon';
import {
  type BoundAggregate,
  type BoundColumn,
  type BoundCondition,
  type BoundDimension,
  type BoundJoin,
  type BoundMetric,
  type BoundReport,
  type BoundTime,
  createInvalidReportError,
  getColumnKind,
  isGrain,
  isNumber,
} from './bound-report.ts';
import { type BoundExpression, bindExpression } from './expression.ts';

/** What binding needs of a data source, as one user sees it. */
export interface Schema {
  timezone: string;
  dialect?: Dialect;
  find(name: string): Pick<Table, 'name' | 'columns' | 'primaryKey'> | undefined;
}

/** Throws if the table or the report's filter is inaccessible, since every result would be wrong. */
export function bindReport(definition: ReportDefinition, schema: Schema): BoundReport {
  return new Binder(definition, schema).bind();
}

type KnownTable = NonNullable<ReturnType<Schema['find']>>;

class Binder {
  readonly #definition: ReportDefinition;
  readonly #schema: Schema;
  readonly #base: KnownTable;
  readonly #tables = new Map<string, KnownTable>();
  readonly #problems: ValidationIssue[] = [];

  constructor(definition: ReportDefinition, schema: Schema) {
    this.#definition = definition;
    this.#schema = schema;
    this.#base = bindAtPath('table', () => this.#table(definition.table));
    this.#tables.set(this.#base.name, this.#base);
  }

  bind(): BoundReport {
    const { joins = [], where, time, metrics, dimensions = {} } = this.#definition;
    const boundJoins = joins.flatMap(
      (join, index) => this.#attempt(`joins.${index}`, () => this.#join(join)) ?? [],
    );
    return {
      definition: this.#definition,
      table: this.#base.name,
      zone: time?.zone ?? this.#schema.timezone,
      joins: boundJoins,
      where: bindAtPath('where', () => this.#where(where)),
      time: time && this.#attempt('time', () => this.#time(time)),
      metrics: this.#fields('metrics', metrics, (name, metric) => this.#metric(name, metric)),
      dimensions: this.#fields('dimensions', dimensions, (name, one) => this.#dimension(name, one)),
      problems: this.#problems,
    };
  }

  #attempt<Part>(path: string, bind: () => Part): Part | undefined {
    try {
      return bindAtPath(path, bind);
    } catch (error) {
      if (!(error instanceof TallybusError)) throw error;
      this.#problems.push(...(error.issues ?? []));
      return undefined;
    }
  }

  #fields<Field, Bound>(
    section: string,
    fields: Record<string, Field>,
    bind: (name: string, field: Field) => Bound,
  ): Map<string, Bound> {
    const bound = new Map<string, Bound>();
    for (const [name, field] of Object.entries(fields)) {
      this.#attempt(`${section}.${name}`, () => {
        if (isGrain(name))
          throw createInvalidReportError(`"${name}" is kept for grouping by time.`);
        bound.set(name, bind(name, field));
      });
    }
    return bound;
  }

  #table(name: string): KnownTable {
    const table = this.#schema.find(name);
    if (!table)
      throw createInvalidReportError(`The table "${name}" does not exist or is not allowed.`);
    return table;
  }

  #column(path: string): BoundColumn {
    const qualifier = [...this.#tables.keys()].find((alias) =>
      path.toLowerCase().startsWith(`${alias.toLowerCase()}.`),
    );
    const alias = qualifier ?? this.#base.name;
    const name = qualifier ? path.slice(qualifier.length + 1) : path;
    return getColumn(this.#tables.get(alias) ?? this.#base, alias, name);
  }

  #join(join: Join): BoundJoin {
    const table = this.#table(join.table);
    const alias = join.as ?? table.name;
    if (this.#tables.has(alias))
      throw createInvalidReportError(`"${alias}" is joined twice. Name one with "as".`);
    const pairs = Object.entries(join.match).map(([key, earlier]) => ({
      key: getColumn(table, alias, key),
      earlier: this.#column(earlier),
    }));
    const matched = pairs.map(({ key }) => key.name);
    if (table.primaryKey.length === 0 || table.primaryKey.some((key) => !matched.includes(key))) {
      throw createInvalidReportError(
        `(${matched.join(', ')}) is not a key of "${table.name}", so the join could count a row ` +
          'more than once. Match its whole key, or base the report on that table.',
      );
    }
    // MySQL compares text with a number as numbers, and then '1' and '01' both match 1.
    if (pairs.some(({ key, earlier }) => isNumber(key) !== isNumber(earlier))) {
      throw createInvalidReportError(
        'The join matches a number with text, which could count a row more than once.',
      );
    }
    this.#tables.set(alias, table);
    return { alias, table: table.name, pairs };
  }

  #where(where: Where = {}): BoundCondition[] {
    return Object.entries(where).map(([path, condition]) => ({
      column: this.#column(path),
      condition,
    }));
  }

  #time(time: NonNullable<ReportDefinition['time']>): BoundTime {
    const column = this.#column(time.column);
    if (column.kind !== 'date' && column.kind !== 'datetime') {
      throw createInvalidReportError(`"${time.column}" holds neither dates nor times.`);
    }
    for (const zone of [time.zone, time.storedIn]) {
      if (zone !== undefined && !IANAZone.create(zone).isValid) {
        throw createInvalidReportError(
          `"${zone}" is not a time zone. Use a name such as Europe/Paris.`,
        );
      }
    }
    const { timezone, dialect = 'mysql' } = this.#schema;
    // The server converts an instant to the source's time zone, whatever `storedIn` says.
    const isInstant = dialects[dialect].reportSql.instantTypePattern.test(column.type);
    return { column, storedIn: isInstant ? timezone : (time.storedIn ?? timezone) };
  }

  #metric(name: string, definition: Metric): BoundMetric {
    if (definition.aggregate !== 'ratio') return this.#aggregate(name, definition);
    const part = (partName: string): BoundAggregate => {
      const metric = this.#definition.metrics[partName];
      if (!metric?.aggregate || metric.aggregate === 'ratio') {
        throw createInvalidReportError(
          `"${partName}" must be one of this report's metrics, and not a ratio.`,
        );
      }
      return this.#aggregate(partName, metric);
    };
    const { numerator, denominator } = definition;
    return { name, definition, numerator: part(numerator), denominator: part(denominator) };
  }

  #aggregate(name: string, definition: Aggregate): BoundAggregate {
    const { aggregate, column, times, expression } = definition;
    if (expression && (column || times)) {
      throw createInvalidReportError('expression cannot be combined with column or times.');
    }
    if (!column && !expression && (aggregate !== 'count' || times)) {
      throw createInvalidReportError(`aggregate "${aggregate}" requires column or expression.`);
    }
    const { parts, numericOperands, repeatedColumn } = expression
      ? bindExpression(expression, {
          dialect: this.#schema.dialect ?? 'mysql',
          baseAlias: this.#base.name,
          resolveColumn: (path) => this.#column(path),
        })
      : this.#bindProduct([column, times].flatMap((path) => path ?? []));
    const text = numericOperands.find((one) => !isNumber(one));
    if (text && (times || !aggregate.startsWith('count'))) {
      throw createInvalidReportError(`"${text.name}" is not a number.`);
    }
    if (repeatedColumn && ['sum', 'count', 'average'].includes(aggregate)) {
      const { table } = repeatedColumn;
      throw createInvalidReportError(
        `A row of "${table}" repeats for each row of "${this.#base.name}", so its ` +
          `${aggregate} would be multiplied. Put this metric in a report on "${table}".`,
      );
    }
    return { name, definition, argument: parts, where: this.#where(definition.where) };
  }

  #bindProduct(paths: string[]): BoundExpression {
    const columns = paths.map((path) => this.#column(path));
    const readsBaseTable = columns.some(({ alias }) => alias === this.#base.name);
    return {
      parts: columns.flatMap((column, index) => (index === 0 ? [column] : [' * ', column])),
      numericOperands: columns,
      repeatedColumn: readsBaseTable ? undefined : columns[0],
    };
  }

  #dimension(name: string, definition: Dimension): BoundDimension {
    if (Object.hasOwn(this.#definition.metrics, name))
      throw createInvalidReportError('A metric has this name.');
    const key = definition.key === undefined ? undefined : this.#column(definition.key);
    return { name, definition, column: this.#column(definition.column), key };
  }
}

/** Adds the definition's `path` to a binding error. */
function bindAtPath<Part>(path: string, bind: () => Part): Part {
  try {
    return bind();
  } catch (error) {
    throw error instanceof TallybusError
      ? createFieldError(
          ['definition', ...path.split('.')],
          'custom',
          error.message,
          {},
          'report_invalid',
        )
      : error;
  }
}

function getColumn(table: KnownTable, alias: string, name: string): BoundColumn {
  const column =
    table.columns.find((one) => one.name === name) ??
    table.columns.find((one) => one.name.toLowerCase() === name.toLowerCase());
  if (!column) {
    const known = table.columns.map((one) => one.name).join(', ');
    throw createInvalidReportError(`"${table.name}" has no column "${name}". It has ${known}.`);
  }
  return {
    alias,
    table: table.name,
    name: column.name,
    kind: getColumnKind(column.type),
    type: column.type,
  };
}
