import { hasNoData, isNumeric } from '@tallybus/answer/result-predicates';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { createElement } from './create-element.ts';
import type { Texts } from './texts.ts';

export function renderWarning(message: string): HTMLElement {
  return createElement('p', { className: 'warning', role: 'note' }, message);
}

/** A result's warnings, its rows, and what they cover. */
export function renderResult(result: ReportData, texts: Texts): HTMLElement {
  const { rows, rowCount, checks = [], annotations = [], filters } = result;
  const warnings = [
    ...(result.truncated ? [texts.truncated(rowCount)] : []),
    ...checks.filter(({ status }) => status === 'warning').map(({ message }) => message),
  ];
  // A report's reading covers its filters, except those of row policies.
  const conditions = filters.filter((it) => !result.reading || it.startsWith('only the rows of '));
  const notes = [
    hasNoData(result) && texts.noRows,
    rows.length < rowCount && texts.firstRows(rows.length, rowCount),
    ...annotations.map(({ message }) => message),
    result.supplied && texts.supplied,
    result.reading,
    conditions.length > 0 && `${texts.conditions}: ${conditions.join(' · ')}`,
  ];
  return createElement(
    'div',
    {},
    ...warnings.map(renderWarning),
    rows.length > 0 &&
      createElement('div', { className: 'table', tabIndex: 0 }, renderTable(result)),
    ...notes.map((note) => note && createElement('p', { className: 'note' }, note)),
  );
}

function renderTable({ columns, rows }: ReportData): HTMLElement {
  const classNames = columns.map((column) => (isNumeric(column) ? 'number' : ''));
  const renderRow = (tag: 'th' | 'td', cells: Cell[]): HTMLElement =>
    createElement(
      'tr',
      {},
      ...cells.map((cell, index) =>
        createElement(tag, { className: classNames[index] }, String(cell ?? 'NULL')),
      ),
    );
  const headings = columns.map(({ name, unit }) => (unit ? `${name} (${unit})` : name));
  return createElement(
    'table',
    {},
    createElement('thead', {}, renderRow('th', headings)),
    createElement('tbody', {}, ...rows.map((row) => renderRow('td', row))),
  );
}
