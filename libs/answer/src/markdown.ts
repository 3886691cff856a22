import type { ChartOption } from '@tallybus/contracts/chart';
import type { Language } from '@tallybus/contracts/language';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { listResultNotices } from './result-predicates.ts';

const maxTableLength = 64_000;

// An underscore inside a word, as in most column names, has no meaning in Markdown.
const markup = /[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const entities: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };

/** One line of Markdown that shows `text` as it is. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(markup, '\\$&')
    .replace(/[<>&]/g, (character) => entities[character] ?? character)
    .replace(/\r\n?|\n/g, ' ');
}

export function formatCodeBlock(language: string, code: string): string {
  const maxRunLength = (code.match(/`+/g) ?? []).reduce(
    (most, run) => Math.max(most, run.length),
    2,
  );
  const fence = '`'.repeat(maxRunLength + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

// Clients find fences and tags by plain search. RuoYi's finds `function(` and `=>` in that way,
// inside strings too, and compiles what follows.
const searchedFor = /[`<>]|\((?<=function\s*\()/g;

export function formatChartMarkdown(option: ChartOption): string {
  const json = JSON.stringify(option).replace(
    searchedFor,
    (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
  );
  return formatCodeBlock('echarts', json);
}

const notes = {
  en: {
    levels: { warning: '**Warning:** ', not_run: 'Not checked: ', note: 'Note: ' },
    empty: 'No rows.',
    supplied: 'Supplied data, not the result of a query.',
    shown: (shown: number, all: number) => `Showing the first ${shown} of ${all} rows.`,
    truncated: (rows: number) => `Truncated: the query has more than these ${rows} rows.`,
  },
  zh: {
    levels: { warning: '**警告**：', not_run: '未检查：', note: '说明：' },
    empty: '没有数据行。',
    supplied: '以上为提供的数据，并非查询结果。',
    shown: (shown: number, all: number) => `共 ${all} 行，此处显示前 ${shown} 行。`,
    truncated: (rows: number) => `结果已截断：查询结果多于这 ${rows} 行。`,
  },
};

export function formatResultMarkdown(result: ReportData, language: Language): string {
  const note = notes[language];
  const rows = formatRowsWithinLimit(result.rows);
  const header = [result.columns.map(({ name }) => name), result.columns.map(() => '---')];
  return [
    ...listResultNotices(result).map(
      ({ level, message }) => `> ${note.levels[level]}${escapeMarkdown(message)}`,
    ),
    result.rowCount === 0 ? note.empty : [...header.map(formatTableRow), ...rows].join('\n'),
    rows.length < result.rowCount && note.shown(rows.length, result.rowCount),
    result.truncated && `**${note.truncated(result.rowCount)}**`,
    result.supplied && note.supplied,
    result.reading && escapeMarkdown(result.reading),
    result.sql && formatCodeBlock('sql', result.sql),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function formatRowsWithinLimit(rows: Cell[][]): string[] {
  const lines: string[] = [];
  let length = 0;
  for (const row of rows) {
    const line = formatTableRow(row);
    length += line.length;
    if (length > maxTableLength) break;
    lines.push(line);
  }
  return lines;
}

function formatTableRow(cells: Cell[]): string {
  return `| ${cells.map((cell) => escapeMarkdown(String(cell ?? 'NULL'))).join(' | ')} |`;
}
