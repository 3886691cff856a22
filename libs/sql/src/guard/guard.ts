import { setImmediate } from 'node:timers/promises';
import { analyzeLineage, type Lineage } from '../analysis/lineage/analyze-lineage.ts';
import type { SqlValue } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import { tokenize } from '../parser/lexer.ts';
import { bindParameters } from '../parser/parameters.ts';
import { parseQuery } from '../parser/parse-query.ts';
import { getConjuncts, type QueryAnalysis } from '../parser/syntax.ts';
import { TokenStream } from '../parser/token-stream.ts';
import { render, type Token } from '../parser/tokens.ts';
import { type Access, resolveTables } from './allowed-tables.ts';
import { applyAccessPolicies } from './apply-access-policies.ts';
import { checkCatalogIsUnreachable } from './postgres-catalog.ts';
import { refuseZoneNames } from './zone-calls.ts';

export type { GuardedTable } from './allowed-tables.ts';

export interface GuardRequest extends Access {
  sql: string;
  /** Values for the `?` placeholders, in order. */
  parameters?: readonly SqlValue[] | undefined;
}

export interface GuardedQuery {
  /** What runs, on a connection set up with `guardSessionSettings`. It holds the row filters. */
  text: string;
  /** The real names of the tables that it reads. */
  tables: string[];
  /** The outer query's WHERE conditions, as written. */
  filters: string[];
  lineage: Lineage;
}

/** Accepts one SELECT over allowed tables, and restricts it to their permitted rows and columns. */
export async function guardQuery(request: GuardRequest): Promise<GuardedQuery> {
  const { sql, dialect, parameters } = request;
  const tokens = tokenize(sql, dialect);
  while (tokens.at(-1)?.key === ';') tokens.pop();
  bindParameters(tokens, parameters, dialect);
  // An ordinary query takes microseconds. A large one yields to the event loop between steps.
  const isHuge = tokens.length > 1000;
  if (isHuge) await setImmediate();

  const cursor = new TokenStream(tokens, dialect);
  const query = parseQuery(cursor);
  if (cursor.peek().kind !== 'end') cursor.fail('the end of the query');
  const { analysis } = cursor;
  if (dialects[dialect].checksCatalogAccess) checkCatalogIsUnreachable(analysis);
  if (request.missingZones) refuseZoneNames(analysis);
  const read = resolveTables(analysis, request);
  if (isHuge) await setImmediate();

  return {
    filters: getOuterFilters(tokens, analysis),
    lineage: analyzeLineage(query, { tokens, analysis, read }, dialect),
    tables: [...new Set([...read.values()].map((table) => table.name))],
    text: applyAccessPolicies({ tokens, analysis, read }, request),
  };
}

/** The branches of a set operation have no conditions in common, so it reports none. */
function getOuterFilters(tokens: Token[], { selects }: QueryAnalysis): string[] {
  const outer = selects.filter((select) => select.depth === 0);
  if (outer.length !== 1) return [];
  return getConjuncts(outer[0]?.where).map((condition) => render(tokens, condition));
}
