import { unknownBaseTable } from '@tallybus/sql/analysis/table';

const name = '`((?:[^`]|``)*)`';
const qualifiedName = new RegExp(`${name}(?:\\.${name})?(\\()?`, 'g');
const afterFrom = /(?:from|join) \(*$/;

/**
 * The tables that a view reads. The server stores its definition with every table as
 * `schema`.`table`, and with only a stored function's name in backticks before a parenthesis.
 */
export function readsOfView(definition: string, schema: string): string[] {
  const reads = new Set<string>();
  // Text in quotes may hold a stray backtick.
  const code = definition.replace(/(`[^`]*`)|'(?:[^'\\]|\\.)*'/gs, '$1');
  for (const { 1: first = '', 2: second, 3: isCall, index } of code.matchAll(qualifiedName)) {
    if (isCall) reads.add(unknownBaseTable);
    else if (second === undefined) continue;
    else if (unquote(first) === schema) reads.add(unquote(second));
    else if (isTable(code.slice(Math.max(0, index - 80), index))) reads.add(unknownBaseTable);
  }
  return [...reads];
}

/** `EXTRACT(YEAR FROM a.day)` names a column. */
function isTable(before: string): boolean {
  return afterFrom.test(before) && !/\b(?:extract|trim)\([^()`]*from \(*$/.test(before);
}

function unquote(text: string): string {
  return text.replaceAll('``', '`');
}
