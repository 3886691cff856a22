import { type Claim, hasCue, isComparison, matchesValue } from './claim.ts';
import { type Evidence, type EvidenceColumn, type EvidenceTable, parseCell } from './evidence.ts';
import { selectRows, sharesColumn } from './row-labels.ts';
import { referTo, type Support } from './stated-values.ts';

/** With more operands, some pair would give almost any number. */
const maxOperandCount = 6;
const maxMeasureCount = 8;

/**
 * Finds the claim's number as a sum, share, difference, ratio or change. The operands are the rows
 * that the sentence names and `quoted`, the numbers that it and the previous sentence state.
 */
export function findDerivedValue(
  claim: Claim,
  evidence: Evidence,
  quoted: Support[],
): Support | undefined {
  for (const support of listDerivations(claim, evidence, quoted)) {
    if (matchesValue(claim, support.value)) return support;
  }
  return undefined;
}

function* listDerivations(
  claim: Claim,
  { tables, textQuantities }: Evidence,
  quoted: Support[],
): Generator<Support> {
  const operandsByColumnName = new Map<string, Support[]>();
  // The question's numbers come first among the texts.
  const targets = /target|goal|threshold|budget|quota|目标|阈值|预算/i.test(claim.sentence)
    ? textQuantities
        .slice(0, 2)
        .map(({ value }): Support => ({ value, source: { type: 'text', cells: [] } }))
    : [];
  for (const table of tables) {
    const measures = table.columns.filter(({ isMeasure }) => isMeasure).slice(0, maxMeasureCount);
    // "Sales grew by 25%" is not about the column of orders.
    const named =
      claim.quantity.kind === 'percent' && isComparison(claim)
        ? measures.filter(
            ({ name }) =>
              name.length > 1 && (claim.before + claim.after).includes(name.toLowerCase()),
          )
        : [];
    for (const column of measures) {
      if (named.length === 0 || named.includes(column))
        yield* deriveWithinColumn(claim, table, column);
      const subject = getSubject(claim, table, column);
      if (!subject) continue;
      operandsByColumnName.getOrInsert(column.name, []).push(subject);
      for (const target of targets) yield* combinePairs(claim, [subject, target], 'results');
    }
    const subjects = measures.flatMap((column) => getSubject(claim, table, column) ?? []);
    yield* combinePairs(claim, subjects, 'columns');
  }
  // The same measure in two results, such as two periods.
  for (const operands of operandsByColumnName.values())
    yield* combinePairs(claim, operands, 'results');
  const scalars = tables
    .filter(({ rows }) => rows.length === 1)
    .flatMap((table) =>
      table.columns
        .filter(({ isMeasure }) => isMeasure)
        .map((column) => sumRows(table, column, [0])),
    );
  if (scalars.length <= maxOperandCount) yield* combinePairs(claim, scalars, 'results');
  const operands = [...(scalars.length <= 2 ? scalars : []), ...quoted].slice(-maxOperandCount);
  yield* combinePairs(claim, operands, 'results');
  if (claim.quantity.kind === 'plain' && hasCue(claim, 'combination') && quoted.length > 1) {
    yield derive(
      quoted.reduce((sum, { value }) => sum + value, 0),
      ...quoted,
    );
  }
}

function derive(value: number, ...operands: Support[]): Support {
  return {
    value,
    source: { type: 'derived', cells: operands.flatMap(({ source }) => source.cells) },
  };
}

function sumRows(table: EvidenceTable, column: EvidenceColumn, rows: number[]): Support {
  const value = rows.reduce((sum, row) => sum + parseCell(table.rows[row]?.[column.index]), 0);
  const isWholeColumn = rows.length > 50;
  const cells = isWholeColumn
    ? [referTo(table, column)]
    : rows.map((row) => referTo(table, column, row));
  return { value, source: { type: 'derived', cells } };
}

function getTotal(table: EvidenceTable, column: EvidenceColumn): Support | undefined {
  if (column.total === undefined || table.result.partial) return undefined;
  return { value: column.total, source: { type: 'total', cells: [referTo(table, column)] } };
}

/** The value of `column` for what the claim is about: its row, its group of rows, or the table. */
function getSubject(
  claim: Claim,
  table: EvidenceTable,
  column: EvidenceColumn,
): Support | undefined {
  const { binding, mentions } = claim;
  const rows =
    table.rows.length === 1
      ? [0]
      : selectRows(table, binding.mentions.length > 0 ? binding.mentions : mentions);
  if (rows.length === 0) return getTotal(table, column);
  return rows.length === 1 || column.total !== undefined ? sumRows(table, column, rows) : undefined;
}

function* deriveWithinColumn(
  claim: Claim,
  table: EvidenceTable,
  column: EvidenceColumn,
): Generator<Support> {
  const { quantity, binding, mentions, sentence } = claim;
  const rowCount = table.rows.length;
  const mentionedRows = selectRows(table, mentions);
  const boundRows =
    binding.mentions.length > 0 ? selectRows(table, binding.mentions) : mentionedRows;
  const total = getTotal(table, column);
  const getCell = (row: number): Support => sumRows(table, column, [row]);
  const groups = mentions
    .map((mention) => selectRows(table, [mention]))
    .filter((rows) => rows.length > 0);

  if (column.total !== undefined) {
    const leadingRows = [...table.rows.keys()].slice(0, parseTopCount(sentence));
    const isCombined =
      hasCue(claim, 'combination') || /\b(?:add|adding|plus)\b|加上/i.test(sentence);
    const rowSets = [
      boundRows,
      leadingRows,
      isCombined ? mentionedRows : [],
      listRangeRows(claim, table),
    ].filter((rows) => rows.length > 0);
    const sums = rowSets.map((rows) => sumRows(table, column, rows));
    const remainders =
      total && (hasCue(claim, 'remainder') || /exclud|without|apart from|除/i.test(sentence))
        ? [...sums, sumRows(table, column, mentionedRows)].map((sum) =>
            derive(total.value - sum.value, total, sum),
          )
        : [];
    if (quantity.kind === 'plain') yield* [...sums, ...remainders];
    if (quantity.kind === 'plain' && hasCue(claim, 'average')) {
      yield* sums.map((sum, index) => derive(sum.value / (rowSets[index]?.length ?? 1), sum));
    }
    if (quantity.kind === 'percent') {
      const parts = [
        ...sums,
        ...remainders,
        ...(boundRows.length <= maxOperandCount ? boundRows.map(getCell) : []),
      ];
      // Within a group, as in "East's share of August".
      const wholes = groups
        .filter((rows) => rows.length > 1)
        .map((rows) => sumRows(table, column, rows));
      for (const whole of table.result.partial ? [] : [...(total ? [total] : []), ...wholes]) {
        yield* parts.map((part) => derive((100 * part.value) / whole.value, part, whole));
      }
    }
    for (const [index, first] of mentions.slice(0, maxOperandCount).entries()) {
      const second = mentions.slice(index + 1).find((other) => sharesColumn(first, other));
      const pair = second ? [first, second].map((mention) => selectRows(table, [mention])) : [];
      if (pair.some((rows) => rows.length > 1)) {
        yield* combinePairs(
          claim,
          pair.map((rows) => sumRows(table, column, rows)),
          'rows',
        );
      }
    }
  }

  for (const rows of [mentionedRows, boundRows]) {
    if (rows.length <= maxOperandCount)
      yield* combinePairs(claim, rows.map(getCell), 'rows', column);
  }
  const [row] = boundRows;
  if (row !== undefined && boundRows.length === 1) {
    // "Up 5% on the month before", "ahead of the runner-up".
    const isSeries =
      mentions.some(({ labels }) =>
        labels.some((label) => label.table === table && label.isPeriod),
      ) || /previous|prior|before|next|runner|second|环比|第二|其次/i.test(sentence);
    const hasNeighbor =
      quantity.kind === 'percent'
        ? isSeries
        : mentionedRows.length === 1 || (isSeries && quantity.kind !== 'multiple');
    for (const neighbor of hasNeighbor ? [row - 1, row + 1] : []) {
      yield* combinePairs(claim, [getCell(row), getCell(neighbor)], 'rows', column);
    }
    if (column.mean !== undefined && /average|\bmean\b|平均|均值/i.test(sentence)) {
      const mean: Support = {
        value: column.mean,
        source: { type: 'derived', cells: [referTo(table, column)] },
      };
      yield* combinePairs(claim, [getCell(row), mean], 'rows', column);
    }
  } else if (rowCount > 1 && (mentionedRows.length === 0 || mentionedRows.length === rowCount)) {
    yield* combinePairs(claim, [getCell(0), getCell(rowCount - 1)], 'rows', column);
  }
}

/** The rows of "March to June". */
function listRangeRows({ mentions, sentence }: Claim, table: EvidenceTable): number[] {
  const index = mentions.findIndex(({ end }, at) =>
    /^ ?(?:[-–~至到]|to|through) ?$/.test(sentence.slice(end, mentions[at + 1]?.start ?? end)),
  );
  const ends = index === -1 ? [] : selectRows(table, mentions.slice(index, index + 2));
  const [first, last] = [Math.min(...ends), Math.max(...ends)];
  return [...table.rows.keys()].filter((row) => row >= first && row <= last);
}

const countWords = ['two两二', 'three三', 'four四', 'five五'];

/** The N of "the top N", or 0. */
function parseTopCount(sentence: string): number {
  const [, count] =
    /(?:\b(?:top|first)[ -]|前 ?)(\d+|two|three|four|five|ten|[两二三四五十])/i.exec(sentence) ??
    [];
  if (!count) return 0;
  if (/ten|十/i.test(count)) return 10;
  return Number(count) || countWords.findIndex((words) => words.includes(count.toLowerCase())) + 2;
}

/** The operations that the claim's suffix and words ask for, on each ordered pair of `operands`. */
function* combinePairs(
  claim: Claim,
  operands: Support[],
  across: 'rows' | 'columns' | 'results',
  column?: EvidenceColumn,
): Generator<Support> {
  const { kind } = claim.quantity;
  const compares = isComparison(claim);
  const isAverage =
    hasCue(claim, 'average') || (across === 'columns' && /average|平均/i.test(claim.sentence));
  const precedesLabel = claim.mentions.some(
    ({ start }) => start > claim.quantity.end && start < claim.quantity.end + 24,
  );
  const isPartOf =
    across !== 'rows' ||
    (precedesLabel && /^\W*(?:of|as)\b/.test(claim.after)) ||
    /的\W*$/.test(claim.before);
  // A fall from 100 to 80 is 20%, never 25%.
  const isDecrease = hasCue(claim, 'decrease') && !hasCue(claim, 'increase');
  const limited = operands.slice(0, maxMeasureCount);
  for (const first of limited) {
    for (const second of limited) {
      if (first === second) continue;
      const [difference, ratio] = [first.value - second.value, first.value / second.value];
      const values = {
        plain: [compares && difference, isAverage && across !== 'rows' && ratio],
        points: [difference, column?.isRate !== false && 100 * difference],
        multiple: [ratio, compares && ratio - 1],
        percent: [
          compares && !(isDecrease && ratio > 1) && 100 * (ratio - 1),
          isPartOf && 100 * ratio,
        ],
      }[kind];
      for (const value of values) if (value !== false) yield derive(value, first, second);
    }
  }
}
