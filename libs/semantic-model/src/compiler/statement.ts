import type { Condition, Scalar } from '@tallybus/contracts/report-definition';
import { type Dialect, quoteIdentifier, quoteLiteral } from '@tallybus/sql/dialects/quoting';
import {
  type BoundColumn,
  type BoundCondition,
  type BoundReport,
  type ColumnKind,
  createInvalidReportError,
  isNumber,
} from '../bound-report.ts';

export interface CompiledQuery {
  sql: string;
  parameters: Scalar[];
  /** With parameters inlined as literals, for display and re-execution. */
  shown: string;
}

const operators = { gt: '>', gte: '>=', lt: '<', lte: '<=' };

/** Writes the parts of one query on a report. Values stay out of the text until `finish`. */
export class Statement {
  readonly report: BoundReport;
  readonly dialect: Dialect;
  readonly #values: Scalar[] = [];
  readonly #aliases = new Set<string>();

  constructor(report: BoundReport, dialect: Dialect) {
    this.report = report;
    this.dialect = dialect;
  }

  name(name: string): string {
    return quoteIdentifier(name, this.dialect);
  }

  /** No identifier contains NUL, so the placeholder can be copied like any text. */
  value(value: Scalar): string {
    return `\0${this.#values.push(value) - 1}\0`;
  }

  column({ alias, name }: BoundColumn): string {
    this.#aliases.add(alias);
    const qualifier = this.report.joins.length > 0 ? `${this.name(alias)}.` : '';
    return qualifier + this.name(name);
  }

  conditions(conditions: BoundCondition[]): string[] {
    return conditions.flatMap(({ column, condition }) =>
      this.tests(this.column(column), column.kind, condition),
    );
  }

  tests(subject: string, kind: ColumnKind, condition: Condition): string[] {
    const value = (one: Scalar): string => this.value(coerceToKind(one, kind));
    const among = (values: Scalar | Scalar[], equals: string, within: string): string => {
      const list = [values].flat().map(value);
      return list.length === 1
        ? `${subject} ${equals} ${list}`
        : `${subject} ${within} (${list.join(', ')})`;
    };
    if (condition === null) return [`${subject} IS NULL`];
    if (typeof condition !== 'object' || Array.isArray(condition))
      return [among(condition, '=', 'IN')];
    const { not, ...bounds } = condition;
    const tests = Object.entries(bounds).map(
      ([test, bound]) => `${subject} ${operators[test as keyof typeof operators]} ${value(bound)}`,
    );
    if (not === null) tests.push(`${subject} IS NOT NULL`);
    // An exclusion filter keeps rows whose value is NULL.
    else if (not !== undefined) tests.push(`(${among(not, '<>', 'NOT IN')} OR ${subject} IS NULL)`);
    return tests;
  }

  /** Call it last. A join finds at most one row, so one that nothing uses can be left out. */
  from(): string {
    const lines: string[] = [];
    for (const { alias, table, pairs } of this.report.joins.toReversed()) {
      if (!this.#aliases.has(alias)) continue;
      const named = alias === table ? '' : ` AS ${this.name(alias)}`;
      const on = pairs.map(({ key, earlier }) => `${this.column(key)} = ${this.column(earlier)}`);
      lines.unshift(`LEFT JOIN ${this.name(table)}${named} ON ${on.join(' AND ')}`);
    }
    return [`FROM ${this.name(this.report.table)}`, ...lines].join('\n');
  }

  finish(text: string): CompiledQuery {
    const parts = text.split('\0');
    const valueAt = (index: number): Scalar => this.#values[Number(parts[index])] as Scalar;
    const write = (show: (index: number) => string): string =>
      parts.map((part, index) => (index % 2 === 0 ? part : show(index))).join('');
    return {
      sql: write(() => '?'),
      parameters: parts.flatMap((_, index) => (index % 2 === 0 ? [] : valueAt(index))),
      shown: write((index) => quoteLiteral(valueAt(index), this.dialect)),
    };
  }
}

/** MySQL would compare the string 'x' as equal to the number 0. */
function coerceToKind(value: Scalar, kind: ColumnKind): Scalar {
  if (kind === 'text') return String(value);
  if (!isNumber({ kind }) || typeof value !== 'string') return value;
  if (!/^-?\d+(\.\d+)?$/.test(value)) throw createInvalidReportError(`"${value}" is not a number.`);
  return String(Number(value)) === value ? Number(value) : value;
}

/** Returns the clause, or an empty array if `parts` is empty. */
export function buildClause(keyword: string, parts: string[], separator = ', '): string[] {
  return parts.length > 0 ? [`${keyword} ${parts.join(separator)}`] : [];
}
