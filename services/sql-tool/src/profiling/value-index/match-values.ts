import type { ValueMatch } from '@tallybus/contracts/sql';
import { quoteIdentifier, quoteLiteral } from '@tallybus/sql/dialects/quoting';
import type { AuthorizedSchema } from '../../access/authorized-schema.ts';
import {
  type AccessValuesByTable,
  mergeAccessValues,
} from '../../access/values/access-value-reader.ts';
import type { VisibleTable } from '../../access/visible-tables.ts';
import { extractTerms } from '../../catalog/terms.ts';
import { megabyte } from '../../drivers/read-rows.ts';
import { ProfileCache } from '../profile-cache.ts';
import type { TableProfile } from '../read-profile.ts';
import { maxValueLength } from '../table-scanner.ts';
import { parseQuestion } from './parse-question.ts';
import { selectMatches } from './select-matches.ts';

export interface VerifiedMatches {
  matches: ValueMatch[];
  /** The access values under which the matches were verified. */
  accessValues: AccessValuesByTable;
}

const maxTables = 500;
const maxVerifiedRowCount = 50_000;
const verificationTimeoutMs = 300;

const schemaTerms = new WeakMap<AuthorizedSchema, Set<string>>();

/** The stored values that the question may refer to, and that the user can see now. */
export async function matchValues(view: AuthorizedSchema, text: string): Promise<VerifiedMatches> {
  const cache = ProfileCache.of(view);
  const tables = view.sampleValues ? view.tables.values().take(maxTables).toArray() : [];
  const owners = tables.flatMap((table) =>
    [...(cache.getIndexes(table) ?? [])].map(([column, index]) => ({ table, column, index })),
  );
  if (owners.length === 0) return { matches: [], accessValues: new Map() };
  const terms = schemaTerms.getOrInsertComputed(view, () => {
    const names = tables.flatMap((table) => [table, ...table.columns].map(({ name }) => name));
    return new Set(extractTerms(names.join(' ')));
  });
  const candidates = selectMatches(parseQuestion(text, terms), owners);
  const results: VerifiedMatches[] = [];
  const signal = AbortSignal.timeout(verificationTimeoutMs);
  // Sequential, so that a question holds one connection.
  for (const [table, group] of Map.groupBy(candidates, (candidate) => candidate.table)) {
    const matches = group.map(({ words, column, value }) => ({
      words,
      table: table.name,
      column,
      value,
    }));
    const verified = needsVerification(table, cache.peekProfile(table), matches)
      ? await verifyMatches(view, table, matches, signal).catch(() => undefined)
      : undefined;
    // No policy hides a row of an unfiltered table, so the query that built its index suffices.
    if (verified || !table.rowFilter)
      results.push(verified ?? { matches, accessValues: new Map() });
  }
  return {
    matches: results.flatMap(({ matches }) => matches),
    accessValues: mergeAccessValues(results.map(({ accessValues }) => accessValues)),
  };
}

/** For an unfiltered table it only detects deleted values, which is not worth a long scan. */
function needsVerification(
  table: VisibleTable,
  profile: TableProfile | undefined,
  matches: ValueMatch[],
): boolean {
  if (table.rowFilter || !profile) return true;
  const isListed = ({ column, value }: ValueMatch): boolean =>
    profile.columns.get(column)?.values?.includes(value) ?? false;
  return profile.rowCount <= maxVerifiedRowCount && !matches.every(isListed);
}

/** Returns each value as a visible row spells it: a collation may equate it with a hidden spelling. */
async function verifyMatches(
  view: AuthorizedSchema,
  table: VisibleTable,
  matches: ValueMatch[],
  signal: AbortSignal,
): Promise<VerifiedMatches> {
  signal.throwIfAborted();
  const { dialect } = view;
  const probes = matches.map(({ column, value }) => {
    const name = quoteIdentifier(column, dialect);
    return `(SELECT LEFT(${name}, ${maxValueLength}) FROM ${quoteIdentifier(table.name, dialect)}
      WHERE ${name} = ${quoteLiteral(value, dialect)} LIMIT 1)`;
  });
  const { text } = await view.guard(`SELECT ${probes.join(', ')}`);
  const limits = { maxRows: 1, maxBytes: megabyte, timeoutSeconds: 1 };
  const { value: result, accessValues } = await view.accessValues.recordDuring([table], () =>
    view.source.select(text, limits, signal),
  );
  const [cells = []] = result.rows;
  const visible = matches.flatMap((match, index) => {
    const value = cells[index];
    return typeof value === 'string' ? { ...match, value } : [];
  });
  const distinct = new Map(visible.map((match) => [JSON.stringify(match), match]));
  return { matches: [...distinct.values()], accessValues };
}
