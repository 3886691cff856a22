import { isNumeric } from '@tallybus/answer/result-predicates';
import type { Annotation, Cell } from '@tallybus/contracts/report-data';
import type { LimitLookahead } from '@tallybus/sql/analysis/checks/extended-query';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import type { Rows } from '../drivers/read-rows.ts';
import { canQuoteColumn, formatValues } from './evidence.ts';

/** States that rows after the LIMIT rank equally with the last row before it. */
export function annotateTie(
  view: AuthorizedSchema,
  { columns, rows }: Rows,
  lookahead: LimitLookahead,
): Annotation | undefined {
  const { rowCount, extraRowCount, sortKeys, storedColumns } = lookahead;
  const isMeasure = ({ columnIndex }: (typeof sortKeys)[number]): boolean => {
    const column = columns.at(columnIndex);
    return (
      column !== undefined &&
      (isNumeric(column) || column.type.startsWith('date')) &&
      !/(^|[_.]|[a-z](?=I))(id|Id|ID)\W?$/.test(column.name)
    );
  };
  // A name or an id after the measure only makes the arbitrary choice repeatable.
  const keys = sortKeys.slice(
    0,
    sortKeys[0]?.isAggregate ? 1 : sortKeys.findLastIndex(isMeasure) + 1,
  );
  const getRank = (row: Cell[] | undefined): Cell[] =>
    keys.map(({ columnIndex }) => row?.at(columnIndex) ?? null);
  const lastRank = getRank(rows[rowCount - 1]);
  const tied = rows
    .slice(rowCount)
    .filter((row) => getRank(row).every((cell, index) => cell === lastRank[index]));
  if (tied.length === 0 || lastRank.every((cell) => cell === null)) return undefined;

  const labelIndex = storedColumns.findIndex(
    (stored, index) => stored && columns[index]?.type === 'text' && canQuoteColumn(view, stored),
  );
  const labels = labelIndex >= 0 && formatValues(tied.map((row) => row[labelIndex] ?? null));
  const count = `${tied.length === extraRowCount ? 'At least ' : ''}${tied.length} more ${tied.length === 1 ? 'row ties' : 'rows tie'}`;
  const ranking = keys.map(({ excerpt }) => excerpt).join(', ');
  return {
    code: 'limit_tie',
    message: `${count} with the last row on ${ranking}, beyond the limit of ${rowCount}${labels ? `: ${labels}` : ''}.`,
  };
}
