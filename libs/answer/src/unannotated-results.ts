// Release 0.1.0 stored neither `additive` nor `partial`, so both are read from the result's SQL text.
import type { ReportData } from '@tallybus/contracts/report-data';

const nonadditiveExpression =
  /\b(avg|min|max|median|std\w*|var_\w+|variance|percentile_\w+)\s*\(|\(\s*distinct\b|\/\s*[^\s\d]|\bover\s*\(/i;
const shareOfTotal = /\/.*(\bover\s*\(\s*\)|\(\s*select\b)/is;

export function isUnannotated({ partial, supplied }: ReportData): boolean {
  return partial === undefined && !supplied;
}

export function hasPartialSql({ sql = '', rowCount }: ReportData): boolean {
  const limits = [...sql.matchAll(/\b(?:limit|fetch\s+(?:first|next))\s+(\d+)/gi)];
  return /\b(having|offset)\b/i.test(sql) || limits.some(([, limit]) => rowCount >= Number(limit));
}

export function hasNonadditiveSql({ sql = '' }: ReportData, columnName: string): boolean {
  const text = sql.replace(/[`"]/g, '').toLowerCase();
  const name = columnName.toLowerCase();
  // A column without an alias is named after its expression, or on PostgreSQL its function.
  const expressions = [name.includes('(') ? name : '', /^(min|max)$/.test(name) ? `${name}(` : ''];
  const outputEnd = /^\s*(,|from\b)/;
  for (let end = text.indexOf(` ${name}`); end >= 0; end = text.indexOf(` ${name}`, end + 1)) {
    if (outputEnd.test(text.slice(end + name.length + 1))) expressions.push(readOutput(text, end));
  }
  return expressions.some(
    (expression) =>
      nonadditiveExpression.test(expression) &&
      !shareOfTotal.test(expression) &&
      // A report merges the branches of its UNION with MAX().
      !expression.includes(`max(${name})`),
  );
}

/** The item of a select list that ends at `end`. */
function readOutput(text: string, end: number): string {
  let [start, depth] = [end, 0];
  for (; start > 0; start--) {
    const character = text[start - 1];
    if (depth === 0 && (character === ',' || text.endsWith('select', start))) break;
    if (character === ')') depth++;
    else if (character === '(' && --depth < 0) break;
  }
  return text.slice(start, end);
}
