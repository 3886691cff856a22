import type { Expression, Operation } from '../../parser/syntax.ts';
import type { BoundQuery, SelectScope } from './bound-query.ts';
import { buildExistenceProbe, formatColumn } from './probe-sql.ts';
import { createFinding, type Suspect } from './suspect.ts';
import { classifyType, getStringContent, inferType, isDate, isNumber } from './value-types.ts';

/** An inclusive bound that is a date, on a column that also has a time of day. */
export function findRangeEnds(query: BoundQuery, scope: SelectScope): Suspect[] {
  return scope.operations.flatMap(({ node }): Suspect[] => {
    const [subject, bound] = getUpperBound(node);
    const stored = query.resolveStored(subject);
    if (!stored || !bound || query.listColumns(bound).length > 0) return [];
    const literal = getStringContent(
      bound.kind === 'operation' && bound.name.startsWith('cast to') ? bound.operands[0] : bound,
    );
    const isDay =
      literal === undefined
        ? inferType(query, bound) === 'date'
        : /^\d{4}-\d\d?-\d\d?$/.test(literal);
    const type = classifyType(stored.column.type);
    if (!isDay || !(type === 'datetime' || (type === 'text' && literal))) return [];
    const [column, day] = [
      query.quoteName(stored.column.name),
      `CAST(${query.toSql(bound)} AS DATE)`,
    ];
    const condition =
      type === 'text'
        ? `${column} LIKE '${literal}_%:%'`
        : `${column} > ${day} AND ${column} < ${query.rules.reportSql.addInterval(day, 1, 'day')}`;
    return [
      {
        kind: 'rows',
        code: 'range_end',
        confirmations: [buildExistenceProbe(query, stored, condition)],
        describe: () =>
          `${query.toExcerpt(node)} ends at 00:00 on ${query.toExcerpt(bound)}, and ${formatColumn(stored)} has rows later on that day. Use < with the next day.`,
      },
    ];
  });
}

function getUpperBound({
  name,
  operands: [first, second, third],
}: Operation): (Expression | undefined)[] {
  if (name === 'between') return [first, third];
  if (name === '<=' || name === '=') return [first, second];
  return name === '>=' ? [second, first] : [];
}

/** Dates that the server converts to numbers such as 20260131, or text dates to their year. */
export function findDateArithmetic(query: BoundQuery, scope: SelectScope): Suspect[] {
  if (!query.rules.coercesOperandsToNumbers) return [];
  return scope.operations.flatMap(({ node }): Suspect[] => {
    const { name, operands } = node;
    const isArithmetic = name === 'plus or minus' || name === 'arithmetic';
    if (!isArithmetic && !/^([<>=!]+|between|sum|avg)$/.test(name)) return [];
    const types = operands.map((operand) => inferType(query, operand));
    const excerpt = query.toExcerpt(node);
    const report = (advice: string): Suspect[] => [
      createFinding(
        'date_arithmetic',
        `${excerpt} treats a date as a number such as 20260131, so the result is not in days. ${advice}`,
      ),
    ];
    if (name === 'sum' || name === 'avg')
      return isDate(types[0]) ? report('Aggregate a DATEDIFF instead.') : [];
    if (!isArithmetic) {
      // 20260131 and 20260131093000 are valid dates.
      const isBadNumber = (operand: Expression, index: number): boolean =>
        isNumber(types[index]) &&
        query.listColumns(operand).length === 0 &&
        !/^(0|\d{8}|\d{14})$/.test(query.toSql(operand));
      if (!isDate(types[0]) || !operands.some(isBadNumber)) return [];
      return [
        createFinding(
          'date_arithmetic',
          `${excerpt} compares a date with a number. Compare it with a quoted date, or use YEAR().`,
        ),
      ];
    }
    const values = operands.filter((_, index) => types[index] !== 'interval');
    if (values.length < 2) return [];
    if (types.some(isDate)) return report('Use DATEDIFF, TIMESTAMPDIFF or INTERVAL.');
    if (values.some((it) => /^\d{4}-\d\d-\d\d/.test(getStringContent(it) ?? '')))
      return report('Use DATEDIFF or INTERVAL.');
    return values.flatMap((operand): Suspect[] => {
      const stored = query.resolveStored(operand);
      const isSummand = [operand.start - 1, operand.end].some((index) =>
        /^[+-]$/.test(query.getKey(index)),
      );
      return stored && isSummand && classifyType(stored.column.type) === 'text'
        ? [{ kind: 'text', code: 'date_arithmetic', stored, excerpt }]
        : [];
    });
  });
}
