import type { ReportData } from '@tallybus/contracts/report-data';
import type { LiteralAnnotation } from '@tallybus/contracts/sql';

/** Adds each annotation whose `literal` is a string in the result's SQL, ignoring case and padding. */
export function createLiteralAnnotator(
  candidates: LiteralAnnotation[] = [],
): (result: ReportData) => ReportData {
  return (result) => {
    const sql = result.sql
      .toLowerCase()
      .replace(/''|\\'/g, "'")
      .replaceAll('\\\\', '\\');
    const used = candidates.filter(({ literal }) =>
      new RegExp(`['"]%?\\s*${RegExp.escape(literal.trim().toLowerCase())}\\s*%?['"]`).test(sql),
    );
    if (used.length === 0) return result;
    const messages = new Set(used.map(({ message }) => message));
    const added = [...messages].map((message) => ({ code: 'value_matched', message }));
    return { ...result, annotations: [...added, ...(result.annotations ?? [])] };
  };
}
