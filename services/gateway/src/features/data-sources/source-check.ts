import { isDeepStrictEqual } from 'node:util';
import type { SourceCheck } from '@tallybus/contracts/sql-admin';
import { dataSources } from '@tallybus/store/tables/data-sources';
import type { Change } from '../../crud/change.ts';
import { findRecord } from '../../crud/read.ts';

/** The SQL tool reads only committed data, so an uncommitted source is sent as `pendingSource`. */
export async function createSourceCheck(
  { db, caller: { identity, configuration } }: Change,
  dataSourceId: string,
): Promise<SourceCheck> {
  const [current, stored] = await Promise.all([
    findRecord(db, { name: 'data source', table: dataSources }, identity, dataSourceId),
    configuration.record(dataSources, dataSourceId),
  ]);
  const pendingSource = isDeepStrictEqual(current, stored) ? undefined : current;
  return { access: { ...identity, dataSourceId }, pendingSource };
}
