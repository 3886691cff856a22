import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import { mcpCredentials } from '@tallybus/store/tables/mcp-credentials';
import { type McpTool, mcpTools } from '@tallybus/store/tables/mcp-tools';
import { eq, inArray, or } from 'drizzle-orm';
import { z } from 'zod';
import { nameField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';
import { prepareServerColumns } from './server-columns.ts';

const { id, name, description, type, status, createTime, updateTime } = mcpTools;

export const toolStatusSchema = z.enum(status.enumValues);

const fields = z.object({
  name: nameField(200),
  description: z.string().max(2000).optional(),
  type: z.enum(type.enumValues),
  status: toolStatusSchema.default('ENABLED'),
  configJson: z
    .union([z.string().max(100_000), z.looseObject({})])
    .optional()
    .describe('How to reach the server, as JSON. Never returned; left empty, an edit keeps it'),
  autoApprove: z
    .array(nameField(200))
    .max(500)
    .default([])
    .describe('Functions that may make changes without approval; "*" for all'),
  timeoutSeconds: z.int().min(1).max(3600).default(60),
});

export const mcpToolResource = defineResource({
  name: 'tool',
  path: '/mcp/tool',
  permission: 'mcp:tool',
  table: mcpTools,
  label: 'name',
  fields,
  async prepare(input, context) {
    const { existing } = context;
    const { secrets } = context.gateway.store;
    if (input.type === 'BUILTIN' || existing?.type === 'BUILTIN') {
      checkBuiltInEdit(input, existing);
      return {};
    }
    // The address and its secrets are one value, so neither can be changed without the other.
    if (input.configJson) {
      const columns = prepareServerColumns(input.type, input.configJson, context);
      const getBaseUrl = (sealed: string | null): unknown =>
        sealed && secrets.getKey(sealed) && JSON.parse(secrets.open(sealed)).baseUrl;
      if (existing && getBaseUrl(existing.sealedConfig) !== getBaseUrl(columns.sealedConfig)) {
        await context.db.delete(mcpCredentials).where(eq(mcpCredentials.id, existing.id));
      }
      return columns;
    }
    if (existing?.type === input.type) return {};
    throw createFieldError('configJson', 'required', `required for a ${input.type} tool.`);
  },
  async afterRemove(rows, { db }) {
    await db.delete(mcpCredentials).where(
      inArray(
        mcpCredentials.id,
        rows.map((row) => row.id),
      ),
    );
  },
  beforeRemove(rows) {
    const builtIn = rows.find((row) => row.type === 'BUILTIN');
    if (!builtIn) return;
    throw new TallybusError('conflict', `${builtIn.name} is built in. It can only be disabled.`);
  },
  shown: { address: z.string().nullable().describe("The command, or the URL's origin") },
  filters: {
    name: contains(name),
    description: contains(description),
    keyword: {
      schema: z.string().max(500),
      where: (text: string) => or(contains(name).where(text), contains(description).where(text)),
    },
    type: equals(type),
    status: equals(status),
  },
  sortable: { id, name, description, type, status, createTime, updateTime },
  order: { by: updateTime, descending: true },
});

function checkBuiltInEdit(input: z.output<typeof fields>, existing: McpTool | undefined): void {
  const immutableFields = ['type', 'name', 'description'] as const;
  if (!input.configJson && immutableFields.every((field) => input[field] === existing?.[field]))
    return;
  throw new TallybusError(
    'invalid_request',
    'A BUILTIN tool comes with Tallybus. Only its status, autoApprove and timeoutSeconds can be set.',
  );
}

export const toolOptionSchema = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string().nullable(),
  type: z.string(),
});
