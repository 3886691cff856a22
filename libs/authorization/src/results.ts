import type { DataAccess } from '@tallybus/contracts/data-access';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { ResultWithSnapshots } from '@tallybus/contracts/sql';
import { prepared } from '@tallybus/store/database';
import type { Store } from '@tallybus/store/store';
import { resultParts, results, type StoredResult } from '@tallybus/store/tables/results';
import { and, eq, sql } from 'drizzle-orm';
import { areSnapshotsValid, createAccessNarrowedError } from './grant.ts';

const insertResult = prepared((db) =>
  db
    .insert(results)
    .values({
      id: sql.placeholder('id'),
      tenantId: sql.placeholder('tenantId'),
      userId: sql.placeholder('userId'),
      runId: sql.placeholder('runId'),
      dataSourceId: sql.placeholder('dataSourceId'),
      agentId: sql.placeholder('agentId'),
      data: sql.placeholder('data'),
      query: sql.placeholder('query'),
      stamps: sql.placeholder('stamps'),
      createTime: sql.placeholder('createTime'),
    })
    .prepare(),
);

type Origin = Identity & Partial<DataAccess> & Partial<Pick<StoredResult, 'runId' | 'query'>>;

const partBytes = 1024 * 1024;

export async function saveResult(
  { db }: Store,
  { result, stamps }: ResultWithSnapshots,
  origin: Origin,
): Promise<void> {
  const record = {
    id: result.id,
    tenantId: origin.tenantId,
    userId: origin.userId,
    runId: origin.runId ?? null,
    dataSourceId: origin.dataSourceId ?? null,
    agentId: origin.agentId ?? null,
    data: result,
    query: origin.query ?? null,
    stamps,
    createTime: new Date(),
  };
  if (!isLarge(result)) {
    await insertResult(db).execute(record);
    return;
  }
  const bytes = Buffer.from(JSON.stringify(result.rows));
  await db.transaction(async (transaction) => {
    await transaction.insert(results).values({ ...record, data: { ...result, rows: [] } });
    for (let position = 0; position * partBytes < bytes.length; position++) {
      const text = bytes.toString('base64', position * partBytes, (position + 1) * partBytes);
      await transaction.insert(resultParts).values({ resultId: result.id, position, text });
    }
  });
}

function isLarge({ rows }: ReportData): boolean {
  let characters = 0;
  for (const row of rows) {
    for (const cell of row) characters += typeof cell === 'string' ? cell.length + 3 : 10;
  }
  return characters > partBytes;
}

async function readParts({ db }: Store, id: string): Promise<ReportData['rows']> {
  const parts = await db
    .select({ text: resultParts.text })
    .from(resultParts)
    .where(eq(resultParts.resultId, id))
    .orderBy(resultParts.position);
  return JSON.parse(Buffer.concat(parts.map(({ text }) => Buffer.from(text, 'base64'))).toString());
}

/** Reads a stored result only for its owner, and only if their access has not narrowed. */
export async function readResult(
  store: Store,
  identity: Identity,
  id: string,
): Promise<StoredResult> {
  const [stored] = await store.db
    .select()
    .from(results)
    .where(and(eq(results.id, id), eq(results.userId, identity.userId)));
  if (!stored) throw new TallybusError('result_not_found', 'You have no result with that id.');
  const configuration = await store.configuration(identity.tenantId);
  if (!(await areSnapshotsValid(configuration, identity.userId, stored.stamps)))
    throw createAccessNarrowedError();
  if (stored.data.rows.length < stored.data.rowCount) stored.data.rows = await readParts(store, id);
  return stored;
}
