import type { Annotation } from '@tallybus/contracts/report-data';
import { formatColumn } from '@tallybus/sql/analysis/checks/probe-sql';
import type { LiteralSuspect } from '@tallybus/sql/analysis/checks/suspect';
import { quoteLiteral } from '@tallybus/sql/dialects/quoting';
import { canQuoteColumn, formatValues, quoteNames, rankBySimilarity } from './evidence.ts';
import { maxProbeRows, type Prober } from './prober.ts';

/** A probe for one literal stops at its first row. A longer list shares one scan. */
const maxSeparateProbes = 6;
const maxListedValues = 12;
const maxExampleCount = 5;
/** No index serves the search for other spellings, so it reads only this many rows. */
const variantSampleSize = 20_000;

/** Returns the finding, if a literal matches no row that the user may see, or only some spellings. */
export async function confirmLiteral(
  prober: Prober,
  suspect: LiteralSuspect,
): Promise<string | undefined> {
  const matches = await matchLiterals(prober, suspect);
  const unmatched = suspect.literals
    .filter((_, index) => !matches[index])
    .map(({ text }) => text)
    .slice(0, maxListedValues);
  if (unmatched.length === 0) return findVariants(prober, suspect);
  const { stored, pattern } = suspect;
  const rows = stored.table.rowFilter ? 'No row that you may see' : 'No row';
  // The finding stands without its examples.
  const examples = await describeStoredValues(prober, suspect, unmatched).catch(() => '');
  return `${rows} has ${formatColumn(stored)} ${pattern ? 'LIKE' : '='} ${unmatched.join(' or ')}.${examples}`;
}

async function matchLiterals(
  prober: Prober,
  { stored, literals }: LiteralSuspect,
): Promise<boolean[]> {
  const { table } = quoteNames(prober.view, stored);
  const conditions = literals.map(({ condition }) => condition ?? '1 = 0');
  if (conditions.length <= maxSeparateProbes) {
    const probes = conditions.map(
      (condition) => `SELECT 1 FROM ${table} WHERE ${condition} LIMIT 1`,
    );
    return Promise.all(
      probes.map(async (sql) => (await prober.readRows(sql, (rows) => rows.length > 0)).length > 0),
    );
  }
  const flags = conditions.map(
    (condition, index) => `MAX(CASE WHEN ${condition} THEN 1 END) AS m${index}`,
  );
  const sql = `SELECT ${flags.join(', ')} FROM ${table} WHERE ${conditions.join(' OR ')}`;
  const [row = []] = await prober.readRows(sql, ([cells]) => cells?.includes(null) === false);
  return row.map((cell) => cell !== null);
}

/** Finds spellings that differ from a literal only in case or padding, and that it does not match. */
async function findVariants(
  prober: Prober,
  { stored, literals, pattern }: LiteralSuspect,
): Promise<string | undefined> {
  if (pattern) return undefined;
  const { table, column } = quoteNames(prober.view, stored);
  const sample = `SELECT ${column} FROM ${table} LIMIT ${variantSampleSize}`;
  const folded = literals.map(({ sql }) => `LOWER(TRIM(${sql}))`).join(', ');
  const matched = literals.map(({ condition }) => condition).join(' OR ');
  const sql = `SELECT DISTINCT ${column} FROM (${sample}) spellings WHERE LOWER(TRIM(${column})) IN (${folded}) AND NOT (${matched}) ORDER BY 1 LIMIT ${maxExampleCount}`;
  const variants = await prober.readRows(sql, (rows) => rows.length === 0);
  if (variants.length === 0) return undefined;
  const list = canQuoteColumn(prober.view, stored) && formatValues(variants.flat());
  const texts = literals
    .slice(0, maxListedValues)
    .map(({ text }) => text)
    .join(' or ');
  return `${formatColumn(stored)} = ${texts} misses rows that differ only in case or padding${list ? `: ${list}` : ''}. Compare LOWER(TRIM(…)) instead.`;
}

async function describeStoredValues(
  prober: Prober,
  { stored, literals }: LiteralSuspect,
  unmatched: string[],
): Promise<string> {
  const { view } = prober;
  if (!canQuoteColumn(view, stored)) return '';
  const { table, column } = quoteNames(view, stored);
  const readValues = async (condition: string): Promise<string[]> => {
    const value = literals[0]?.condition ? `LEFT(${column}, 200)` : column;
    const sql = `SELECT DISTINCT ${value} FROM ${table} WHERE ${condition} ORDER BY 1 LIMIT ${maxProbeRows}`;
    return (await prober.readRows(sql)).map(([cell]) => String(cell));
  };
  const values = await readValues(`${column} IS NOT NULL`);
  // MySQL's session limit cuts every result one row after the source's `maxRows`.
  const isComplete = values.length < Math.min(maxProbeRows, view.maxRows);
  if (isComplete && values.length <= maxListedValues) {
    const list = formatValues(values);
    return list ? ` Its values are ${list}.` : '';
  }
  if (!isComplete && literals[0]?.condition) {
    // One typing error leaves either half of the literal intact.
    const characters = [...(unmatched[0] ?? '').toLowerCase().replace(/^['"%]+|['"%]+$|\\/g, '')];
    const middle = Math.ceil(characters.length / 2);
    const halves = [characters.slice(0, middle), characters.slice(-middle)].map((half) =>
      quoteLiteral(`%${half.join('')}%`, view.dialect),
    );
    for (const half of halves) values.push(...(await readValues(`LOWER(${column}) LIKE ${half}`)));
  }
  const list = formatValues(
    rankBySimilarity([...new Set(values)], unmatched).slice(0, maxExampleCount),
  );
  return list ? ` Stored values look like ${list}.` : '';
}

/** States the values that a LIKE pattern matched. */
export async function annotatePattern(
  prober: Prober,
  { stored, literals: [literal], pattern }: LiteralSuspect,
): Promise<Annotation | undefined> {
  if (pattern !== 'included' || !literal || !canQuoteColumn(prober.view, stored)) return undefined;
  const { table, column } = quoteNames(prober.view, stored);
  const sql = `SELECT DISTINCT LEFT(${column}, 200) FROM ${table} WHERE ${literal.condition} LIMIT ${maxListedValues + 1}`;
  // A row filter may hide a row at any time, so values read through one are not cached.
  const values = (await prober.readRows(sql, () => !stored.table.rowFilter))
    .map(([cell]) => String(cell))
    .sort();
  const subject = `The pattern ${literal.text} matches`;
  if (values.length > Math.min(maxListedValues, prober.view.maxRows)) {
    return {
      code: 'like_matches',
      message: `${subject} more than ${values.length - 1} values of ${formatColumn(stored)}.`,
    };
  }
  const list = formatValues(values);
  const count = values.length === 1 ? 'one value' : `${values.length} values`;
  return list
    ? { code: 'like_matches', message: `${subject} ${count} of ${formatColumn(stored)}: ${list}.` }
    : undefined;
}
