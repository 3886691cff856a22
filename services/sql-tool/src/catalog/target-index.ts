import type { Table, TableColumn } from '@tallybus/sql/analysis/table';
import { singularize, splitKeyName, splitName, stripTableSuffix } from './key-names.ts';

interface Key {
  /** The column that identifies a row. */
  column: TableColumn;
  /** The other key columns of a composite key, such as `tenant_id`. */
  scope: string[];
  /** A unique key beside the primary key. */
  isAlternate: boolean;
}

/** A key that a column's name may refer to. */
export interface Target extends Key {
  table: Table;
  /** 0: named after the table. 1: after a part of the table's name. 2: only after the key. */
  rank: number;
  /** For rank 1, the words of the table's name before that part. */
  qualifier: string;
}

/** A key with such a name says nothing about other columns of that name. */
const genericKeyName =
  /^(name|title|date|day|month|year|time|type|status|value|version|名称|日期)$/;
/** A unique key with such a name means the same in every table. */
const globalKeyName = /^(sku|isbn|vin|订单号)$/i;

/** Each table's keys, by the column names that may refer to them. */
export class TargetIndex {
  readonly #byColumnName = new Map<string, Target[]>();
  readonly #byTablePrefix = new Map<string, Map<string, Target[]>>();
  readonly #tableNames: Set<string>;

  constructor(tables: Table[]) {
    const names = tables.map(({ name }) => splitName(name));
    this.#tableNames = new Set(names.map(joinWords));
    for (const table of tables) {
      for (const key of listKeys(table)) {
        for (const [name, target] of this.#listTargets(table, key)) {
          this.#byColumnName.getOrInsert(name, []).push(target);
        }
      }
    }
    for (const words of names) this.#tableNames.add(joinWords(stripTableSuffix(words) ?? words));
  }

  /** The best targets for a column. More than one means that its name is ambiguous. */
  find(table: Table, column: TableColumn, words: string[]): Target[] {
    const name = splitKeyName(words).join('');
    const all = this.#byColumnName.get(name);
    if (!all) return [];
    const byPrefix = this.#byTablePrefix.getOrInsertComputed(name, () =>
      groupBestTargets(dropJunctions(all, name)),
    );
    const found = this.#findNearest(byPrefix, table);
    if (found.some((target) => target.column === column)) return [];
    // A `line_no` means nothing without its `order_id`, whereas an id may be unique by itself.
    return found.filter(
      (target) =>
        getKeySuffix(target.column.name).endsWith('id') ||
        target.scope.every((scopeName) => findColumn(table, scopeName)),
    );
  }

  /** In `crm_orders`, `customer_id` means `crm_customers` rather than `erp_customers`. */
  #findNearest(byPrefix: Map<string, Target[]>, table: Table): Target[] {
    // `t_order_customer` belongs to `t_order`, and does not displace `t_customer`.
    const isDetail = ({ qualifier }: Target): boolean => this.#tableNames.has(qualifier);
    const details: Target[] = [];
    for (const prefix of listPrefixes(table).toReversed()) {
      const targets = byPrefix.get(prefix) ?? [];
      if (!targets.every(isDetail)) {
        return details.length > 0
          ? [...details, ...targets.filter((it) => !isDetail(it))]
          : targets;
      }
      if (details.length === 0) details.push(...targets);
    }
    return details;
  }

  #listTargets(table: Table, key: Key): Map<string, Target> {
    const keyWords = splitName(key.column.name);
    const [base, suffix] = splitKeyName(keyWords);
    const targets = new Map<string, Target>();
    const isSolePrimaryKey = !key.isAlternate && table.primaryKey.length <= 1;
    const isDistinctive = isSolePrimaryKey
      ? base && !genericKeyName.test(keyWords.join(''))
      : globalKeyName.test(key.column.name);
    if (isDistinctive) targets.set(base + suffix, { ...key, table, rank: 2, qualifier: '' });
    const fullName = splitName(table.name);
    const stem = stripTableSuffix(fullName);
    const hasStem = stem && !this.#tableNames.has(joinWords(stem));
    for (const words of hasStem ? [stem, fullName] : [fullName]) {
      for (let start = words.length - 1; start >= 0; start--) {
        const tableName = singularize(words.slice(start).join(''));
        // The key of `customer_profiles` may be `customer_id`, which `profile_id` does not mean.
        if (base && suffix && !tableName.startsWith(base)) continue;
        // The `role_id` in the key of `user_roles` is a reference.
        const isLink = base && suffix === 'id' && findReference(table, words[start - 1]);
        if (isLink && !isSolePrimaryKey) continue;
        const rank = start === 0 && words === fullName ? 0 : 1;
        const target = { ...key, table, rank, qualifier: joinWords(words.slice(0, start)) };
        const name = tableName + (suffix || base);
        // `customer_info` with the key `customer_id` may only extend `crm_customers`.
        if (words === fullName || !targets.has(name)) targets.set(name, target);
        if (!key.isAlternate) targets.set(`${tableName}fk`, target);
      }
    }
    return targets;
  }
}

export function findColumn({ columns }: Table, name: string): TableColumn | undefined {
  return columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
}

function findReference({ columns }: Table, noun: string | undefined): TableColumn | undefined {
  if (noun === undefined) return undefined;
  return columns.find(({ name }) => normalizeName(name) === `${singularize(noun)}id`);
}

/** `project_users` has a `user_id` beside its key, so it references users and does not hold them. */
function dropJunctions(targets: Target[], name: string): Target[] {
  const isJunction = ({ table, column, rank }: Target): boolean =>
    rank === 1 && table.columns.some((it) => it !== column && normalizeName(it.name) === name);
  const others = targets.filter((target) => !isJunction(target));
  // With both `id` and a unique `user_id`, the column of the same name is the one referenced.
  const byTable = Map.groupBy(others.length > 0 ? others : targets, ({ table }) => table);
  return [...byTable.values()].flatMap(
    (list) => list.find(({ column }) => normalizeName(column.name) === name) ?? list.slice(0, 1),
  );
}

/** The targets of the best rank, under each prefix of a table's name that selects them. */
function groupBestTargets(targets: Target[]): Map<string, Target[]> {
  const getMinRank = (list: Target[]): number =>
    list.reduce((min, { rank }) => Math.min(min, rank), Infinity);
  const tableRank = getMinRank(targets.filter(({ table }) => table.kind === 'table'));
  const viewRank = getMinRank(targets.filter(({ table }) => table.kind === 'view'));
  // A view never displaces a table, whose filter would then not propagate.
  const best = targets.filter(({ table, rank }) =>
    table.kind === 'table' ? rank === tableRank : rank === viewRank && viewRank < tableRank,
  );
  const names = new Set(best.map(({ table }) => listPrefixes(table).at(-1)));
  const byPrefix = new Map<string, Target[]>();
  for (const target of best) {
    const prefixes = target.rank === 2 ? listPrefixes(target.table) : ['', target.qualifier];
    // `author_details` with the key `aid` extends `author`, and is no rival to it.
    if (prefixes.slice(1, -1).some((prefix) => names.has(prefix))) continue;
    for (const prefix of new Set(prefixes)) byPrefix.getOrInsert(prefix, []).push(target);
  }
  return byPrefix;
}

/** From the empty prefix to the whole name. */
function listPrefixes({ name }: Table): string[] {
  const words = splitName(name);
  return ['', ...words.map((_, index) => joinWords(words.slice(0, index + 1)))];
}

function joinWords(words: string[]): string {
  return words.map(singularize).join(' ');
}

function normalizeName(column: string): string {
  return splitKeyName(splitName(column)).join('');
}

function getKeySuffix(column: string): string {
  return splitKeyName(splitName(column))[1];
}

function listKeys(table: Table): Key[] {
  const { primaryKey, uniqueKeys } = table;
  const column = primaryKey.length > 1 ? undefined : findKeyColumn(table);
  const keys: Key[] = column ? [{ column, scope: [], isAlternate: false }] : [];
  for (const names of primaryKey.length > 1 ? [primaryKey, ...uniqueKeys] : uniqueKeys) {
    // A partitioning date is part of a key, but not of the references to it.
    const keyNames = names.filter((name) => getKeySuffix(name) || globalKeyName.test(name));
    for (const candidate of table.columns.filter(({ name }) => keyNames.includes(name))) {
      const scope = keyNames.filter((name) => name !== candidate.name);
      keys.push({ column: candidate, scope, isAlternate: names !== primaryKey });
    }
  }
  return keys;
}

/** A table or view without a primary key has one if a column is named like its identifier. */
function findKeyColumn({ name: tableName, primaryKey, columns }: Table): TableColumn | undefined {
  if (primaryKey.length === 1) return columns.find(({ name }) => name === primaryKey[0]);
  const [first] = columns;
  const [base, suffix] = splitKeyName(splitName(first?.name ?? ''));
  const words = splitName(tableName);
  const isIdentifier = suffix && words.some((_, at) => isNamedAfter(base, words.slice(at)));
  return isIdentifier ? first : columns.find(({ name }) => name.toLowerCase() === 'id');
}

/** Whether `base` is the words, or abbreviates the only word, as the `a` of `aid` does `author`. */
function isNamedAfter(base: string, words: string[]): boolean {
  return words.length === 1
    ? words.join('').startsWith(base)
    : singularize(words.join('')) === base;
}
