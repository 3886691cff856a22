import type { CitedPassage } from '@tallybus/contracts/knowledge';
import { int, mysqlTable, primaryKey } from 'drizzle-orm/mysql-core';
import { exactText, jsonText, reference } from '../columns.ts';
import { knowledgeDocuments } from './knowledge.ts';
import { runs } from './runs.ts';

/** A passage as an answer cited it. It outlasts a new parse of its document, but not the document. */
export const citations = mysqlTable(
  'citations',
  {
    runId: exactText({ length: 32 })
      .notNull()
      .references(() => runs.id, { onDelete: 'cascade' }),
    number: int().notNull(),
    docId: reference()
      .notNull()
      .references(() => knowledgeDocuments.id, { onDelete: 'cascade' }),
    source: jsonText().$type<CitedPassage>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.number] })],
);
