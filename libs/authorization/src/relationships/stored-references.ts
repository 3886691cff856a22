import { hash } from 'node:crypto';
import type { Configuration } from '@tallybus/store/configuration';
import type { Database } from '@tallybus/store/database';
import type { DataSource } from '@tallybus/store/tables/data-sources';
import type { CatalogReferences } from '@tallybus/store/tables/source-references';
import { sourceReferences } from '@tallybus/store/tables/source-references';
import { eq } from 'drizzle-orm';
import { RelationshipGraph } from './graph.ts';

async function readDigest(db: Database, dataSourceId: string): Promise<string | undefined> {
  const [stored] = await db
    .select({ digest: sourceReferences.digest })
    .from(sourceReferences)
    .where(eq(sourceReferences.dataSourceId, dataSourceId));
  return stored?.digest;
}

/** Not a configuration change: it runs inside requests that hold the tenant's lock. */
export async function saveReferences(
  db: Database,
  { id: dataSourceId, tenantId }: DataSource,
  content: CatalogReferences,
): Promise<void> {
  const digest = hash('sha256', JSON.stringify(content));
  if ((await readDigest(db, dataSourceId)) === digest) return;
  await db
    .insert(sourceReferences)
    .values({ dataSourceId, tenantId, digest, content })
    .onDuplicateKeyUpdate({ set: { digest, content } });
}

/** The graph as of the source's last catalog. Undefined if none was ever read. */
export async function loadStoredGraph(
  configuration: Configuration,
  source: DataSource,
): Promise<RelationshipGraph | undefined> {
  const { db } = configuration;
  const digest = await readDigest(db, source.id);
  if (digest === undefined) return undefined;
  return configuration.cached(`graph:${source.id}:${digest}`, async () => {
    const [stored] = await db
      .select({ content: sourceReferences.content })
      .from(sourceReferences)
      .where(eq(sourceReferences.dataSourceId, source.id));
    return stored && new RelationshipGraph(stored.content, source.relationships);
  });
}
