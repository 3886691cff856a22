import type { ModelProtocol } from '@tallybus/contracts/model';
import { boolean, index, int, mysqlTable, text, varchar } from 'drizzle-orm/mysql-core';
import { jsonText, tenantRecord } from '../columns.ts';

export const models = mysqlTable(
  'models',
  {
    ...tenantRecord,
    category: varchar({ length: 20 }).notNull().default('chat'),
    modelName: varchar({ length: 200 }).notNull(),
    modelDescribe: varchar({ length: 500 }),
    modelShow: varchar({ length: 255 }),
    modelDimension: int(),
    providerCode: varchar({ length: 50 }).notNull(),
    apiHost: varchar({ length: 500 }).notNull(),
    /** Null selects it from the provider and the model name. */
    protocol: varchar({ length: 20 }).$type<ModelProtocol>(),
    contextTokens: int(),
    sealedKey: text(),
    sealedHeaders: text(),
    extraBody: jsonText().$type<Record<string, unknown>>().notNull(),
    /** The operator saved its address, which may therefore be a private one. */
    trusted: boolean().notNull().default(false),
    remark: varchar({ length: 500 }),
  },
  (table) => [index('models_name').on(table.tenantId, table.modelName)],
);
export type Model = typeof models.$inferSelect;
