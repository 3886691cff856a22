import { canSumColumn } from '@tallybus/answer/chart-rules';
import { isNumeric } from '@tallybus/answer/result-predicates';
import type { Cell, Column, ReportData } from '@tallybus/contracts/report-data';
import { findQuantities, normalizeDigits, type Quantity } from './quantities.ts';

/** More rows than a prompt lists. Totals cover every row. */
const maxIndexedRows = 2000;
const maxLabelLength = 120;

export interface EvidenceColumn {
  index: number;
  name: string;
  unit: string;
  /** It holds amounts, and not names, dates or keys. */
  isMeasure: boolean;
  /** Its values may be percentages or fractions. */
  isRate: boolean;
  /** The sum of all returned rows, if that is meaningful. */
  total?: number;
  mean?: number;
  distinctCount: number;
}

export interface EvidenceTable {
  result: ReportData;
  rows: Cell[][];
  columns: EvidenceColumn[];
}

/** A value that identifies rows, under one of the spellings that prose may use for it. */
export interface Label {
  table: EvidenceTable;
  column: number;
  rows: number[];
  isPeriod: boolean;
  /** The spelling is one word of a longer value, and counts only if it is capitalized. */
  isShortForm: boolean;
}

/** What the numbers in a reply may rest on, indexed for look-up. */
export interface Evidence {
  tables: EvidenceTable[];
  /** By lower-case spelling. */
  labels: Map<string, Label[]>;
  textQuantities: Quantity[];
  years: Set<number>;
}

/** `results` are in order of preference. `texts` are the question, passages and tool output. */
export function indexEvidence(results: ReportData[], texts: string[]): Evidence {
  const tables = results.map(indexTable);
  const labels = new Map<string, Label[]>();
  for (const table of tables) addLabels(table, labels);
  const descriptions = results.flatMap(
    ({ sql, reading, filters, annotations = [], checks = [] }) => [
      // A multiplier, a precision or a column position states nothing about the data.
      ...(sql.match(/(?:[<>=]|\b(?:between|and|interval|limit))\s*'?-?[\d.]+/gi) ?? []),
      reading ?? '',
      ...filters,
      ...[...annotations, ...checks].map(({ message }) => message),
    ],
  );
  const allTexts = [...texts, ...descriptions].map(normalizeDigits);
  const dated = [...allTexts, ...labels.keys(), ...results.map(({ queriedAt }) => queriedAt)];
  const years = new Set(
    dated
      .flatMap((text) => text.match(/(?<![\d.])(?:19|20)\d\d(?!\.?\d)/g) ?? [])
      .flatMap((year) => [Number(year) - 1, Number(year), Number(year) + 1]),
  );
  // Line by line, since list markers are recognized at the start of a line.
  const lines = allTexts.flatMap((text) => text.split(/\n|\\[nrt]/));
  return { tables, labels, years, textQuantities: lines.flatMap(findTextQuantities) };
}

function findTextQuantities(line: string): Quantity[] {
  // In JSON and CSV, a comma between digits may also separate two values.
  const hasList = /\d,\d/.test(line) && /[[{]|^[^ ]*$/.test(line);
  return [...findQuantities(line), ...(hasList ? findQuantities(line.replaceAll(',', ' ; ')) : [])];
}

/** The cell's value, or NaN if it is not a number. */
export function parseCell(cell: Cell | undefined): number {
  if (typeof cell === 'number') return cell;
  return typeof cell === 'string' && /^\s*-?\d+(\.\d+)?(e[+-]?\d+)?\s*$/i.test(cell)
    ? Number(cell)
    : Number.NaN;
}

const keyName =
  /(?:^|[_ ])(?:id|no|code|year|yr|month|quarter|week|hour)$|^(?:年份?|月份?|季度)$|编号$/i;
const rateName = /%|pct|percent|rate|ratio|share|margin|growth|change|率|比|幅/i;

function isMeasure(column: Column, index: number, { columns }: ReportData): boolean {
  if (!isNumeric(column)) return false;
  if (column.type !== 'integer' || columns.length === 1) return true;
  const isKey = keyName.test(column.name) || /[a-z]I[dD]$/.test(column.name);
  return !isKey || (index > 0 && /(?:per|this|last|prev\w*)_/i.test(column.name));
}

function indexTable(result: ReportData): EvidenceTable {
  // Stored values can be added up too, but averages, extremes and distinct counts cannot.
  const hasPlainValues = !/\b(?:avg|min|max|distinct|over)\b|\//i.test(result.sql);
  const columns = result.columns.map((column, index): EvidenceColumn => {
    const { name, unit = '', type, additive } = column;
    const cells = result.rows.map((row) => row[index]);
    const values = cells.map(parseCell).filter(Number.isFinite);
    const sum = values.reduce((total, value) => total + value, 0);
    const isNamedRate = rateName.test(name + unit);
    const measure = isMeasure(column, index, result);
    const hasAggregates = measure && !result.truncated && values.length > 1;
    const canSum = canSumColumn(result, index) || (hasPlainValues && !isNamedRate);
    return {
      index,
      name,
      unit,
      isMeasure: measure,
      isRate: isNamedRate || (type !== 'integer' && !additive),
      total: hasAggregates && canSum ? sum : undefined,
      mean: hasAggregates ? sum / values.length : undefined,
      distinctCount: new Set(cells).size,
    };
  });
  return { result, columns, rows: result.rows.slice(0, maxIndexedRows) };
}

function addLabels(table: EvidenceTable, labels: Map<string, Label[]>): void {
  for (const { index, name } of table.columns.filter((column) => !column.isMeasure)) {
    const cells = table.rows.map((row) => String(row[index] ?? '').trim());
    const rowsBySpelling = new Map<string, number[]>();
    for (const [row, cell] of cells.entries()) {
      if (cell === '' || cell.length > maxLabelLength) continue;
      for (const spelling of new Set(listSpellings(cell, name))) {
        rowsBySpelling.getOrInsert(spelling.toLowerCase(), []).push(row);
      }
    }
    const isPeriod =
      /year|month|quarter|week|[年月季周]/i.test(name) || /^\d{4}-/.test(cells[0] ?? '');
    for (const [spelling, rows] of rowsBySpelling) {
      labels.getOrInsert(spelling, []).push({
        table,
        column: index,
        rows,
        isPeriod,
        isShortForm: !isPeriod && spelling.length < (cells[rows[0] as number]?.length ?? 0),
      });
    }
  }
}

const monthNames =
  'January February March April May June July August September October November December'.split(
    ' ',
  );

function listSpellings(cell: string, columnName: string): string[] {
  const isMonthNumber = /month|月/i.test(columnName) && /^\d\d?$/.test(cell);
  const [, year, month = isMonthNumber ? cell : '', day] =
    /^(\d{4})-(\d\d)(?:-(\d\d))?(?!\d)/.exec(cell) ?? [];
  const monthName = monthNames[Number(month) - 1];
  if (!monthName) return [normalizeDigits(cell), ...listShortForms(cell, columnName)];
  const names = [monthName, monthName.slice(0, 3)];
  const chinese = [`${Number(month)}月`, `${Number(month)} 月`];
  const spellings = [...names, ...chinese];
  if (year) {
    spellings.push(
      cell,
      year,
      `${year}-${month}`,
      `${year}年${chinese[0]}`,
      `${year} 年 ${chinese[1]}`,
    );
    spellings.push(...names.map((name) => `${name} ${year}`));
  }
  if (day) {
    const number = Number(day);
    spellings.push(cell.slice(0, 10), `${chinese[0]}${number}日`, `${chinese[1]} ${number} 日`);
    spellings.push(`${year}年${chinese[0]}${number}日`, `${year} 年 ${chinese[1]} ${number} 日`);
    spellings.push(...names.flatMap((name) => [`${name} ${number}`, `${number} ${name}`]));
  }
  return spellings;
}

/** A surname, or a Chinese name without its suffix. */
const shortName =
  /(?<=^\p{Lu}\p{Ll}+ )\p{Lu}\p{Ll}{3,}$|^\p{Script=Han}{2,}?(?=(?:[省市县部店]|[地大]?区|(?:股份)?(?:有限)?公司)$)/u;

/** "Q2" and "第二季度" for a quarter, or the short form of a name. */
function listShortForms(cell: string, columnName: string): string[] {
  const quarterPattern = /quarter|季/i.test(columnName)
    ? /^(?:(\d{4})[- ]?)?Q?([1-4])$/
    : /^(?:(\d{4})[- ]?)?Q([1-4])$/;
  const [, year, quarter] = quarterPattern.exec(cell) ?? [];
  if (!quarter) return cell.match(shortName) ?? [];
  const index = Number(quarter) - 1;
  const ordinal = ['first', 'second', 'third', 'fourth'][index];
  const forms = [
    `Q${quarter}`,
    `${ordinal} quarter`,
    `${'一二三四'[index]}季度`,
    `${quarter}季度`,
    `${quarter} 季度`,
  ];
  return year ? [...forms, year, `Q${quarter} ${year}`, `${year} Q${quarter}`] : forms;
}
