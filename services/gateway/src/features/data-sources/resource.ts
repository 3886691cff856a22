import { isDeepStrictEqual } from 'node:util';
import {
  descriptionSchema,
  policySchema,
  relationshipSchema,
} from '@tallybus/contracts/data-access';
import { getUrlTimezone, parseSourceUrl } from '@tallybus/contracts/source-url';
import { checkPolicies, sourceSaved } from '@tallybus/contracts/sql-admin';
import { parseTimezone } from '@tallybus/contracts/timezone';
import { checkHost } from '@tallybus/runtime/outbound';
import { type DataSource, dataSources } from '@tallybus/store/tables/data-sources';
import { examples } from '@tallybus/store/tables/examples';
import { sourceReferences } from '@tallybus/store/tables/source-references';
import { and, eq } from 'drizzle-orm';
import { z } from 'zod';
import { nameField } from '../../crud/fields.ts';
import { contains } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';

/** `url` is stored and returned in plain text, so it must not contain credentials. */
function containsCredentials(text: string): boolean {
  return /\/\/[^/?]*@|[?&;](user(name)?|\w*password\d?|pwd)=/i.test(text);
}

export const dataSourceFields = z.object({
  name: nameField(200),
  url: nameField(1000)
    .refine((url) => !containsCredentials(url), 'must not hold the username or password')
    .describe('`mysql://host:3306/database` or `postgres://host:5432/database`'),
  username: nameField(200),
  password: z.string().max(1000).optional(),
  allowedTables: z.array(nameField(128)).max(20_000).default([]),
  allowedCredentialColumns: z
    .array(nameField(260).regex(/.\../, 'must be table.column'))
    .max(2000)
    .default([]),
  policies: z.array(z.strictObject(policySchema.shape)).max(2000).default([]),
  relationships: z.array(z.strictObject(relationshipSchema.shape)).max(20_000).default([]),
  timezone: nameField(64)
    .refine(
      (text) => parseTimezone(text) === text,
      'must be a name like Asia/Shanghai, or an offset like +08:00',
    )
    .optional()
    .describe("Unset means the URL's `serverTimezone`, else the server's own time zone"),
  maxRows: z.int().min(1).max(1_000_000).default(1000),
  exportMaxRows: z.int().min(1).max(100_000_000).default(1_000_000),
  timeoutSeconds: z.int().min(1).max(3600).default(30),
  sampleValues: z.boolean().default(true).describe('Whether prompts may list example values'),
  descriptions: z.array(descriptionSchema).max(20_000).default([]),
});

function getPolicyInputs(source: DataSource): unknown[] {
  const { url, username, allowedTables, policies, relationships } = source;
  return [url, username, allowedTables, policies, relationships];
}

const { id, name, createTime, updateTime } = dataSources;

export const dataSourceResource = defineResource({
  name: 'data source',
  path: '/agent/datasource',
  permission: 'agent:datasource',
  table: dataSources,
  label: 'name',
  fields: dataSourceFields,
  secret: { field: 'password', column: 'sealedPassword' },
  // The operator's trust covers one account on a private server, not its other accounts.
  address: ['url', 'username'],
  prepare({ url, timezone }, { trusted, gateway: { env } }) {
    const address = parseSourceUrl(url);
    // Throws if the URL's time zone would be used and is invalid.
    if (!timezone) getUrlTimezone(address);
    const { host, port } = address;
    checkHost(host, { trusted, port, env });
    return {};
  },
  async afterSave(savedId, { db, gateway, existing, warn, afterCommit }) {
    afterCommit(() => gateway.bus.notify(sourceSaved, { dataSourceId: savedId }));
    const [source] = await db.select().from(dataSources).where(eq(id, savedId));
    if (!source || source.policies.length + source.relationships.length === 0) return;
    // Other edits must be possible while the database is down.
    if (existing && isDeepStrictEqual(getPolicyInputs(existing), getPolicyInputs(source))) return;
    const { unfiltered } = await gateway.bus.request(checkPolicies, {
      source,
      policies: source.policies,
      relationships: source.relationships,
    });
    for (const gap of unfiltered) warn(gap);
  },
  async beforeRemove(sources, change) {
    for (const source of sources) {
      await change.db
        .delete(examples)
        .where(and(eq(examples.tenantId, source.tenantId), eq(examples.dataSourceId, source.id)));
      await change.db.delete(sourceReferences).where(eq(sourceReferences.dataSourceId, source.id));
    }
  },
  filters: { name: contains(name) },
  sortable: { id, name, createTime, updateTime },
  order: { by: id },
});
