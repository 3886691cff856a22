import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import { modelProtocolSchema } from '@tallybus/contracts/model';
import { keyVariable } from '@tallybus/model/key';
import { checkUrl } from '@tallybus/runtime/outbound';
import { models } from '@tallybus/store/tables/models';
import { providers } from '@tallybus/store/tables/providers';
import { and, eq } from 'drizzle-orm';
import { z } from 'zod';
import { nameField, remarkField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource, type SaveContext } from '../../crud/resource.ts';
import { apiHostField, providerCodeField } from './provider-resource.ts';

const categoryAliases: Record<string, string> = { embedding: 'vector', reranker: 'rerank' };

/** RuoYi's other categories are stored, though nothing here uses them. */
const categories = ['chat', 'vector', 'rerank', 'image', 'audio', 'video', 'text', 'ppt', 'music'];

export const categoryField = z
  .enum([...categories, ...Object.keys(categoryAliases)])
  .overwrite((category) => categoryAliases[category] ?? category);

export const apiKeyField = z.string().trim().max(8000);

/** The HTTP client sets these itself. */
const reservedHeader =
  /^(host|connection|content-(length|type)|expect|keep-alive|proxy-.*|te|transfer-encoding|upgrade)$/i;

export const headersField = z
  .record(
    z.string(),
    z.string().regex(/^[\t -~]*$/, 'must contain only printable ASCII characters'),
  )
  .superRefine((headers, context) => {
    for (const name of Object.keys(headers)) {
      if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && !reservedHeader.test(name)) continue;
      context.addIssue({
        code: 'custom',
        message: `"${name}" is an invalid or reserved header name`,
      });
    }
  })
  .refine((headers) => JSON.stringify(headers).length <= 8000, 'is over 8,000 characters');

/** A model without `apiHost` inherits its provider's, and is trusted only if the provider is. */
async function loadProviderAddress(
  { db, caller, trusted }: SaveContext<typeof models>,
  code: string,
): Promise<{ apiHost: string; trusted: boolean }> {
  const [provider] = await db
    .select()
    .from(providers)
    .where(and(eq(providers.tenantId, caller.identity.tenantId), eq(providers.providerCode, code)));
  if (provider?.apiHost) return { apiHost: provider.apiHost, trusted: trusted && provider.trusted };
  const message = `required, since no provider record gives an address for "${code}".`;
  throw createFieldError('apiHost', 'required', message);
}

const { id, category, modelName, modelDescribe, providerCode, createTime, updateTime } = models;

export const modelResource = defineResource({
  name: 'model',
  path: '/system/model',
  permission: 'system:model',
  table: models,
  label: 'modelName',
  fields: z.object({
    category: categoryField.default('chat'),
    modelName: nameField(200),
    modelDescribe: z.string().max(500).optional(),
    modelShow: z.string().max(255).optional(),
    modelDimension: z.int().min(1).max(65_536).optional(),
    providerCode: providerCodeField.default('custom_api'),
    apiHost: apiHostField,
    apiKey: apiKeyField.optional().describe('The key, or for the operator `env:NAME`'),
    protocol: modelProtocolSchema
      .optional()
      .describe('By default selected from the provider and the model name'),
    contextTokens: z
      .int()
      .min(256)
      .max(100_000_000)
      .optional()
      .describe('The context window that prompts must fit'),
    headers: headersField
      .optional()
      .describe('Extra request headers. Stored encrypted, and never returned'),
    extraBody: z
      .record(z.string(), z.unknown())
      .refine((body) => JSON.stringify(body).length <= 16_000, 'is over 16,000 characters')
      .default({})
      .describe('Merged into every request'),
    remark: remarkField,
  }),
  references: [
    {
      field: 'providerCode',
      table: providers,
      by: providers.providerCode,
      noun: 'provider',
      mayBeUnknown: true,
    },
  ],
  secret: { field: 'apiKey', column: 'sealedKey' },
  extraSecrets: [{ field: 'headers', column: 'sealedHeaders' }],
  shown: { hasHeaders: z.boolean() },
  show: ({ sealedHeaders }) => ({ hasHeaders: sealedHeaders !== null }),
  address: ['apiHost'],
  async prepare(model, context) {
    const address = model.apiHost
      ? { apiHost: model.apiHost, trusted: context.trusted }
      : await loadProviderAddress(context, model.providerCode);
    checkUrl(address.apiHost, { trusted: address.trusted, env: context.gateway.env });
    const readsEnvironment = keyVariable(model.apiKey ?? '') !== undefined;
    if (readsEnvironment && !(context.caller.user.operator && address.trusted)) {
      const reason = 'only the operator may use env:, with an address that they gave.';
      const { message, issues } = createFieldError('apiKey', 'operator_required', reason);
      throw new TallybusError('forbidden', message, { issues });
    }
    const hasEmptyHeaders = model.headers && Object.keys(model.headers).length === 0;
    // A model gateway can route by header, which would send the operator's key elsewhere.
    if (model.headers && !hasEmptyHeaders && address.trusted && !context.caller.user.operator) {
      const reason = 'only the operator may set headers for an address that they gave.';
      const { message, issues } = createFieldError('headers', 'operator_required', reason);
      throw new TallybusError('forbidden', message, { issues });
    }
    return { ...address, ...(hasEmptyHeaders && { sealedHeaders: null }) };
  },
  filters: {
    category: equals(category, categoryField),
    modelName: contains(modelName),
    providerCode: contains(providerCode),
  },
  sortable: { id, category, modelName, modelDescribe, providerCode, createTime, updateTime },
  order: { by: id },
});
