import { Grant } from '@tallybus/authorization/grant';
import type { Bus } from '@tallybus/bus/bus';
import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import { previewPolicies } from '@tallybus/contracts/policy-preview';
import {
  checkPolicies,
  type SourceConnection,
  sourceCatalog,
  testSource,
} from '@tallybus/contracts/sql-admin';
import type { Service } from '@tallybus/runtime/service';
import type { Store } from '@tallybus/store/store';
import { type DataSource, dataSources } from '@tallybus/store/tables/data-sources';
import { users } from '@tallybus/store/tables/users';
import { Catalog } from '../catalog/catalog.ts';
import { listCredentialColumns } from '../catalog/sensitive-columns.ts';
import type { DataSourceRegistry } from '../drivers/data-source-registry.ts';
import { type Inspection, inspect, readCatalog } from '../drivers/inspect.ts';
import { checkTimezone } from '../drivers/timezone-check.ts';
import { checkPolicy } from './check-policy.ts';
import { checkRelationships } from './check-relationships.ts';
import { listHiddenCredentials } from './hidden-credentials.ts';
import { createRowCounter, previewGrant } from './policy-preview.ts';
import { createUnexemptGrant, findPolicyWarnings } from './policy-warnings.ts';

/** What administrators need in order to set a source up. None of it returns rows. */
export function serveAdmin(bus: Bus, store: Store, sources: DataSourceRegistry): Service[] {
  function examine<Result>(
    source: SourceConnection,
    work: (catalogue: Catalog, inspection: Inspection) => Promise<Result>,
  ): Promise<Result> {
    const connector = sources.connectorFor({ ...source, maxRows: 1, timeoutSeconds: 10 });
    return inspect(connector, async (inspection) =>
      work(new Catalog(await readCatalog(inspection)), inspection),
    );
  }

  async function findSource(tenantId: string, dataSourceId: string): Promise<DataSource> {
    const record = await (await store.configuration(tenantId)).record(dataSources, dataSourceId);
    if (!record) throw new TallybusError('not_found', 'There is no data source with that id.');
    return record;
  }

  return [
    bus.serve(testSource, ({ source }) =>
      examine(source, async (catalogue, inspection) => ({
        version: catalogue.server.label,
        tables: catalogue.tables.map(({ name }) => name),
        missingTables: source.allowedTables.filter((name) => !catalogue.find(name)),
        hiddenCredentialColumns: listHiddenCredentials(catalogue, source),
        ...(await checkTimezone(inspection)),
        canWrite: await inspection.driver.canWrite(inspection.select, inspection.schema),
      })),
    ),

    bus.serve(checkPolicies, ({ source, policies, relationships }) => {
      if (policies.length + relationships.length === 0) return { unfiltered: [] };
      return examine(source, async (catalogue, { select }) => {
        for (const policy of policies) await checkPolicy(policy, catalogue, select);
        checkRelationships(relationships, catalogue);
        const settings = { ...source, policies, relationships };
        return { unfiltered: findPolicyWarnings(catalogue, settings) };
      });
    }),

    bus.serve(previewPolicies, async ({ tenantId, dataSourceId, userId, ...draft }, { signal }) => {
      const stored = await findSource(tenantId, dataSourceId);
      const { policies = stored.policies, relationships = stored.relationships } = draft;
      const record = { ...stored, policies, relationships };
      const configuration = await store.configuration(tenantId);
      const user = userId === undefined ? undefined : await configuration.record(users, userId);
      if (userId !== undefined && !user) {
        throw createFieldError(
          'userId',
          'unknown_reference',
          `there is no user with the id ${userId}.`,
          { noun: 'user', value: userId },
          'not_found',
        );
      }
      // Stored settings that no longer fit are previewed as they apply, not refused.
      const catalogue = await examine(record, async (catalogue, { select }) => {
        for (const policy of draft.policies ?? []) await checkPolicy(policy, catalogue, select);
        checkRelationships(draft.relationships ?? [], catalogue);
        return catalogue;
      });
      if (!user) return previewGrant(catalogue, createUnexemptGrant(record));
      const countRows = createRowCounter(sources.of(stored), catalogue, signal);
      return previewGrant(catalogue, new Grant(record, user, undefined), countRows);
    }),

    bus.serve(sourceCatalog, async ({ tenantId, dataSourceId }) => {
      const record = await findSource(tenantId, dataSourceId);
      const catalogue = await sources.of(record).catalogue();
      const allowed = new Set(record.allowedTables.map((name) => catalogue.find(name)));
      return {
        version: catalogue.server.label,
        tables: catalogue.tables.map((table) => ({
          ...table,
          allowed: allowed.has(table),
          credentialColumns: listCredentialColumns(table),
        })),
      };
    }),
  ];
}
