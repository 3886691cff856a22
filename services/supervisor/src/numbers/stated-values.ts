import type { CellReference, NumberSource } from '@tallybus/contracts/prose-numbers';
import { Decimal } from 'decimal.js';
import { type Claim, hasCue, matchesValue } from './claim.ts';
import { type Evidence, type EvidenceColumn, type EvidenceTable, parseCell } from './evidence.ts';
import { findQuantities } from './quantities.ts';
import { selectRows } from './row-labels.ts';

/** A value that the evidence supports. */
export interface Support {
  value: number;
  source: NumberSource;
}

/** The digits that a double always keeps. */
const maxExactDigits = 15;

export function referTo(table: EvidenceTable, column: EvidenceColumn, row?: number): CellReference {
  return { resultId: table.result.id, row, column: column.index };
}

/** Finds the claim's number as a cell, a total, a row count or a number in a text. */
export function findStatedValue(claim: Claim, evidence: Evidence): Support | undefined {
  for (const find of [findCell, findAggregate]) {
    for (const table of evidence.tables) {
      const support = find(claim, table);
      if (support) return support;
    }
  }
  const { kind } = claim.quantity;
  const quoted = evidence.textQuantities.find(
    (quantity) =>
      (matchesValue(claim, quantity.value) &&
        (quantity.kind === kind || quantity.kind === 'plain')) ||
      (kind === 'percent' &&
        Math.abs(quantity.value) < 1 &&
        matchesValue(claim, quantity.value * 100)),
  );
  return quoted && { value: quoted.value, source: { type: 'text', cells: [] } };
}

/** "June reached 120, up from 100" states the value of a period that it does not name. */
const otherPeriod =
  /(?:\b(?:to|from|versus|vs\.?|against|compared with)|[至到从由→]|[上去前同].的?)[\s*$¥￥€£]*$/;

function listCandidateRows({ binding, mentions, before }: Claim, table: EvidenceTable): number[] {
  const isOtherPeriod = !binding.isAdjacent && otherPeriod.test(before);
  const boundRows = selectRows(
    table,
    binding.mentions.filter(
      ({ labels }) => !isOtherPeriod || !labels.some(({ isPeriod }) => isPeriod),
    ),
  );
  if (boundRows.length > 0) return boundRows;
  // A single row without a name, such as a count under a filter, can be about any label.
  const isScalar =
    table.rows.length === 1 && table.result.columns.every(({ type }) => type !== 'text');
  if (binding.isAdjacent && !isScalar) return [];
  return [...selectRows(table, mentions), ...table.rows.keys()];
}

function findCell(claim: Claim, table: EvidenceTable): Support | undefined {
  for (const row of listCandidateRows(claim, table)) {
    for (const column of table.columns) {
      const value = matchCell(claim, table, column, row);
      if (value === undefined) continue;
      return { value, source: { type: 'cell', cells: [referTo(table, column, row)] } };
    }
  }
  return undefined;
}

function matchCell(
  claim: Claim,
  table: EvidenceTable,
  column: EvidenceColumn,
  row: number,
): number | undefined {
  const { kind, mantissa, scaleSuffix } = claim.quantity;
  const cell = table.rows[row]?.[column.index];
  const value = parseCell(cell);
  if (Number.isNaN(value)) {
    if (typeof cell !== 'string' || !/\d/.test(cell)) return undefined;
    return findQuantities(cell).find(
      (quantity) => quantity.kind === kind && matchesValue(claim, quantity.value),
    )?.value;
  }
  if (
    mantissa.length > maxExactDigits &&
    kind === 'plain' &&
    !scaleSuffix &&
    typeof cell === 'string'
  ) {
    const decimalCount = mantissa.split('.')[1]?.length ?? 0;
    return new Decimal(cell.trim()).toDecimalPlaces(decimalCount).eq(mantissa) ? value : undefined;
  }
  return convertUnits(claim, column, value).find((converted) => matchesValue(claim, converted));
}

/** The forms in which prose may state a value of `column`. */
function convertUnits(
  { quantity }: Claim,
  { name, unit, isRate }: EvidenceColumn,
  value: number,
): number[] {
  if (quantity.kind === 'percent' || quantity.kind === 'points')
    return isRate ? [value, value * 100] : [];
  if (/cents\b/i.test(`${name} ${unit}`) || unit === '分') return [value, value / 100];
  const heading = name + unit;
  if (heading.includes('万')) return [value, value * 1e4];
  return heading.includes('亿') ? [value, value * 1e8] : [value];
}

function findAggregate(claim: Claim, table: EvidenceTable): Support | undefined {
  const { binding, before, after, quantity } = claim;
  const { partial, truncated, rowCount } = table.result;
  // A label in every row, such as the year of a monthly series, names the whole table.
  const boundRowCount = selectRows(table, binding.mentions).length;
  const isAboutRow = boundRowCount > 0 && boundRowCount < table.rows.length;
  const namesWhole =
    /(?:out of|of (?:the|all|a total of)|among|overall|average(?: of)?|占.*|平均\S*)[\s*$¥￥€£]*$/.test(
      before,
    );
  const isBesideLabel = isAboutRow && binding.isAdjacent && !namesWhole;
  for (const column of table.columns) {
    const cells = [referTo(table, column)];
    const matches = (value: number | undefined): value is number =>
      value !== undefined &&
      convertUnits(claim, column, value).some((converted) => matchesValue(claim, converted));
    const { total, mean } = column;
    const precedesLabels = (binding.mentions[0]?.start ?? 0) > quantity.start;
    const canBeTotal = partial
      ? /together|combined|\bthese\b|\btop\b|\bthey\b|shown|listed|[这前]|上述|以上/i.test(
          claim.sentence,
        )
      : !isAboutRow || precedesLabels || hasCue(claim, 'total');
    if (!isBesideLabel && canBeTotal && matches(total))
      return { value: total, source: { type: 'total', cells } };
    if (!isBesideLabel && hasCue(claim, 'average') && matches(mean)) {
      return { value: mean, source: { type: 'derived', cells } };
    }
  }
  const countsRows =
    quantity.kind === 'plain' &&
    quantity.step === 1 &&
    !/[$¥￥€£]$/.test(before) &&
    /^\**\s?(?!元)\p{L}/u.test(after) &&
    (!isAboutRow ||
      !binding.isAdjacent ||
      /(?:\b(?:the|all|of|among|other)|[在这余他])\s?$/.test(before));
  if (!countsRows) return undefined;
  const counts = [
    rowCount,
    ...table.columns.filter((it) => !it.isMeasure).map((it) => it.distinctCount),
  ];
  const mentionedCount = hasCue(claim, 'remainder') ? selectRows(table, claim.mentions).length : 0;
  const isCount = counts.includes(quantity.value + mentionedCount);
  // A truncated result has "more than" its rows, or shows "the first" of them.
  const isQualified =
    !truncated || /more than|over|first|only|truncat|cut|超过|多于|截断/i.test(claim.sentence);
  return isCount && isQualified
    ? { value: quantity.value, source: { type: 'row_count', cells: [] } }
    : undefined;
}
