import { createWordSet } from '../dialects/word-set.ts';
import { createExcerpt, createRefusal } from '../parser/refusal.ts';
import type { QueryAnalysis } from '../parser/syntax.ts';

const builtInOutputs = createWordSet('* key value ordinality');

/** An empty search_path still resolves pg_catalog, so indirect access is rejected here. */
export function checkCatalogIsUnreachable(analysis: QueryAnalysis): void {
  // Every catalog relation starts with pg_, so none can be mistaken for an out-of-scope CTE.
  const lookalike = analysis.cteNames.find((name) => name.startsWith('pg_'));
  if (lookalike)
    throw createRefusal(`Rename the CTE ${createExcerpt(lookalike)}: pg_ names are reserved.`);

  // If f is a function in FROM and has no column g, PostgreSQL reads f.g as the call g(f).
  const columnsByAlias = new Map<string, Set<string>>();
  for (const { alias, columns } of analysis.functionSources) {
    const earlier = columnsByAlias.get(alias);
    columnsByAlias.set(alias, new Set(columns.filter((name) => earlier?.has(name) ?? true)));
  }
  for (const { table, name } of analysis.columns) {
    const columns = table === undefined ? undefined : columnsByAlias.get(table);
    if (columns && !columns.has(name) && !builtInOutputs.has(name)) {
      throw createRefusal(
        `${createExcerpt(`${table}.${name}`)} is not a declared column. Give each function in FROM ` +
          'an alias of its own that lists its columns, as in AS series(n).',
      );
    }
  }
}
