// Uses the parser and the catalogue only, and none of the analysis that it tests.
import type { Table } from '@tallybus/sql/analysis/table';
import { tokenize } from '@tallybus/sql/parser/lexer';
import { parseQuery } from '@tallybus/sql/parser/parse-query';
import type { Select } from '@tallybus/sql/parser/syntax';
import { TokenStream } from '@tallybus/sql/parser/token-stream';
import { render, type TokenRange } from '@tallybus/sql/parser/tokens';

export interface Mutation {
  kind: string;
  mutant: string;
  /** The right query, if the gold query first had to be given the construct to mutate. */
  original?: string;
  /** The mutant counts only if this query's result also differs from the original's. */
  witness?: string;
}

export interface MutationContext {
  tables: Table[];
  /** Returns a random stored value that is not NULL. */
  pickValue(table: string, column: string): Promise<string | undefined>;
  pick<Item>(items: Item[]): Item | undefined;
}

/** Returns at most one mutation of each kind. */
export async function listMutations(
  sql: string,
  { tables, pick, pickValue }: MutationContext,
): Promise<Mutation[]> {
  const tokens = tokenize(sql, 'mariadb').filter(({ key }) => key !== ';');
  const stream = new TokenStream(tokens, 'mariadb');
  parseQuery(stream);
  const { selects, comparedSubqueries } = stream.analysis;
  const toSql = (range: TokenRange): string => render(tokens, range);
  const splice = (start: number, end: number, text: string): string =>
    `${toSql({ start: 0, end: start })} ${text} ${toSql({ start: end, end: tokens.length })}`;
  const findTokens = (...keys: string[]): number[] =>
    [...tokens.keys()].filter((index) =>
      keys.every((key, offset) => tokens[index + offset]?.key === key),
    );
  /** Appends `join` to FROM, and `condition` to WHERE. */
  const extend = ({ from, where }: Select, join: string, condition?: string): string => {
    const conditions = [where && `(${toSql(where)})`, condition].filter(Boolean).join(' AND ');
    const end = from?.end ?? 0;
    return splice(end, where?.end ?? end, `${join} ${conditions && `WHERE ${conditions}`}`);
  };
  const sources = selects.flatMap((select) =>
    select.sources.flatMap(({ alias, table: reference }) => {
      const table = tables.find(({ name }) => name.toLowerCase() === reference?.name.toLowerCase());
      return table ? { select, alias, table } : [];
    }),
  );
  const pickColumn = async (
    type: RegExp,
  ): Promise<{ select: Select; name: string; value: string } | undefined> => {
    const it = pick(
      sources.flatMap((source) =>
        source.table.columns
          .filter((column) => type.test(column.type))
          .map((column) => ({ ...source, column })),
      ),
    );
    const value = it && (await pickValue(it.table.name, it.column.name));
    return it && value
      ? { select: it.select, name: `\`${it.alias}\`.\`${it.column.name}\``, value }
      : undefined;
  };
  const mutations: Mutation[] = [];
  const addAt = <Site>(kind: string, sites: Site[], mutate: (site: Site) => string): void => {
    const site = pick(sites);
    if (site !== undefined) mutations.push({ kind, mutant: mutate(site) });
  };
  const addCondition = (kind: string, select: Select, right: string, wrong: string): void => {
    mutations.push({
      kind,
      original: extend(select, '', right),
      mutant: extend(select, '', wrong),
    });
  };

  const children = sources.flatMap(({ select, alias, table }) =>
    tables.flatMap((child) =>
      child.foreignKeys
        .filter((key) => key.table === table.name && key.columns.length === 1)
        .map(({ columns, references }) => ({
          select,
          // The renamed columns keep the query's unqualified names unambiguous.
          join: `JOIN (SELECT \`${columns[0]}\` AS parent_key, \`${child.columns[0]?.name}\` AS child_value FROM \`${child.name}\`) child ON child.parent_key = \`${alias}\`.\`${references[0]}\``,
          plainJoin: `JOIN \`${child.name}\` child ON child.\`${columns[0]}\` = \`${alias}\`.\`${references[0]}\``,
          child,
        })),
    ),
  );
  const valueAggregate = /\b(sum|avg|count)\s*\((?!\s*(distinct|\*|1\s*\)))/i;
  const getClauses = ({ outputs, having }: Select): string =>
    [...outputs, having].map((it) => (it ? toSql(it) : '')).join();
  for (const [kind, isApplicable] of [
    ['multiplying join, SUM/AVG/COUNT(column)', (text: string) => valueAggregate.test(text)],
    [
      'multiplying join, COUNT(*) only',
      (text: string) => !valueAggregate.test(text) && /count\s*\(\s*\*/i.test(text),
    ],
  ] as const) {
    const site = pick(
      children.filter(({ select }) =>
        isApplicable(getClauses(select).replace(/\(\s*select\b.*/is, '')),
      ),
    );
    if (!site) continue;
    const isAmbiguous = site.child.columns.some(({ name }) =>
      stream.analysis.columns.some(
        (it) => !it.table && it.name.toLowerCase() === name.toLowerCase(),
      ),
    );
    const join = isAmbiguous ? site.join : site.plainJoin;
    // An inner join can also change a result by dropping rows, which is another fault.
    mutations.push({
      kind,
      mutant: extend(site.select, join),
      witness: extend(site.select, `LEFT ${join}`),
    });
  }
  const outer = pick(children);
  const childValue =
    outer && (await pickValue(outer.child.name, outer.child.columns[0]?.name ?? ''));
  if (outer && childValue && /^[\w-]+$/.test(childValue)) {
    const [join, condition] = [`LEFT ${outer.join}`, `child.child_value = '${childValue}'`];
    mutations.push({
      kind: 'outer join filter',
      original: extend(outer.select, `${join} AND ${condition}`),
      mutant: extend(outer.select, join, condition),
    });
  }

  const innerConditions = selects.flatMap(({ joins }) =>
    joins.flatMap(({ on, type }) => (on && type === 'inner' ? on : [])),
  );
  addAt('no join condition', innerConditions, ({ start, end }) => splice(start - 1, end, ''));
  const literals = [...tokens.keys()].filter((index) => {
    const list = tokens
      .slice(0, index)
      .findLastIndex(({ key, kind }) => key !== ',' && kind !== 'string');
    const isCompared =
      /^(=|<>|!=|like)$/.test(tokens[index - 1]?.key ?? '') ||
      (tokens[list]?.key === '(' && tokens[list - 1]?.key === 'in');
    return isCompared && tokens[index]?.kind === 'string' && /[a-z]{2}/i.test(tokens[index].text);
  });
  addAt('misspelt literal', literals, (index) =>
    splice(index, index + 1, tokens[index]?.text.replace(/[a-z](?=[a-z])/i, '$&q') ?? ''),
  );
  addAt('integer division', findTokens('/'), (index) => splice(index, index + 1, 'DIV'));
  const excluded = comparedSubqueries.filter(({ start }) => tokens[start - 2]?.key === 'not');
  addAt('NOT IN over NULL', excluded, (range) =>
    splice(range.start, range.end, `(SELECT * FROM ${toSql(range)} listed UNION ALL SELECT NULL)`),
  );
  addAt('= NULL', findTokens('is', 'null'), (index) => splice(index, index + 1, '='));
  addAt('= NULL', findTokens('is', 'not', 'null'), (index) => splice(index, index + 2, '<>'));
  const grouped = selects.filter(
    ({ groups, outputs }) =>
      groups.length > 0 &&
      outputs.some((it) => /\b(sum|avg|count|min|max)\s*\(/i.test(toSql(it))) &&
      outputs.some(({ kind }) => kind === 'column'),
  );
  addAt('ungrouped column', grouped, ({ groups }) =>
    splice((groups[0]?.start ?? 0) - 2, groups.at(-1)?.end ?? 0, ''),
  );

  const timestamp = await pickColumn(/^(datetime|timestamp)/);
  if (timestamp) {
    const { select, name, value } = timestamp;
    const day = `'${value.slice(0, 10)}'`;
    addCondition(
      'range end',
      select,
      `${name} >= ${day} AND ${name} < ${day} + INTERVAL 1 DAY`,
      `${name} BETWEEN ${day} AND ${day}`,
    );
  }
  const date = await pickColumn(/^(date|timestamp)/);
  if (date) {
    const { select, name, value } = date;
    const day = `DATE('${value.slice(0, 10)}')`;
    addCondition(
      'date arithmetic',
      select,
      `ABS(DATEDIFF(${name}, ${day})) < 400`,
      `ABS(${name} - ${day}) < 400`,
    );
  }
  for (let attempt = 0; attempt < 4; attempt++) {
    const text = await pickColumn(/^(varchar|text|char)/);
    if (!text || !/^[1-9]\d*(\.\d+)?$/.test(text.value)) continue;
    addCondition(
      'numbers as text',
      text.select,
      `${text.name} + 0 > ${text.value}`,
      `${text.name} > '${text.value}'`,
    );
    break;
  }
  return mutations;
}
