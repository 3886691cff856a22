import type { Configuration } from '@tallybus/store/configuration';
import type { Database } from '@tallybus/store/database';
import { getHistoryVersion } from '@tallybus/store/history-version';
import { and, desc, gt, lt, lte, type SQL, sql } from 'drizzle-orm';
import { type MySqlColumn, MySqlDialect } from 'drizzle-orm/mysql-core';
import { getColumn } from './read.ts';

/** Upper bound on the delay between a row's insert and its commit. */
const commitDelayMs = 10_000;
/** Bounds how many newer rows a page has to count. */
const cacheTtlMs = 300_000;

/** Avoids a separate query for the history version on each page. */
const seenVersions = new WeakMap<Configuration, number>();

const dialect = new MySqlDialect({ casing: 'snake_case' });

function getCacheKey(where: SQL): string {
  const query = dialect.sqlToQuery(where);
  return JSON.stringify([query.sql, query.params]);
}

/** Counts records that change only with the configuration, once for all pages. */
export function countConfigurationRecords(
  configuration: Configuration,
  { table }: MySqlColumn,
  where: SQL,
): Promise<number> {
  return configuration.cached(`total:${getCacheKey(where)}`, async () =>
    configuration.db.$count(table, where),
  );
}

/**
 * Counts history rows incrementally: the count up to a `key` is cached, and only newer rows are
 * counted. A write that changes whether an older row matches `where` must call `raiseHistoryVersion`.
 */
export async function countHistoryRecords(
  configuration: Configuration,
  key: MySqlColumn,
  where: SQL,
): Promise<number> {
  const { db, tenantId } = configuration;
  const cacheKey = `total:${Math.floor(Date.now() / cacheTtlMs)}:${getCacheKey(where)}`;
  const select = (fields: Record<string, SQL<number>>) => db.select(fields).from(sql`dual`);
  const current = getHistoryVersion(tenantId);

  async function countAt(version: number): Promise<{ total: number; version: number }> {
    seenVersions.set(configuration, version);
    const { lastKey: last, cachedCount: earlier } = await configuration.cached(
      `${cacheKey}:${version}`,
      () => countCommittedRows(db, key, where),
    );
    const [now] = await select({ current, later: db.$count(key.table, and(where, gt(key, last))) });
    return { total: earlier + (now?.later ?? 0), version: now?.current ?? 0 };
  }

  const seen = seenVersions.get(configuration) ?? (await select({ current }))[0]?.current ?? 0;
  const { total, version } = await countAt(seen);
  return version === seen ? total : (await countAt(version)).total;
}

/** Partitions by key, since a row may be inserted long after its `createTime`. */
async function countCommittedRows(
  db: Database,
  key: MySqlColumn,
  where: SQL,
): Promise<{ lastKey: unknown; cachedCount: number }> {
  const { table } = key;
  const [{ last } = { last: 0 }] = await db
    .select({ last: key })
    .from(table)
    .where(lt(getColumn(table, 'createTime'), new Date(Date.now() - commitDelayMs)))
    .orderBy(desc(key))
    .limit(1);
  return { lastKey: last, cachedCount: await db.$count(table, and(where, lte(key, last))) };
}
