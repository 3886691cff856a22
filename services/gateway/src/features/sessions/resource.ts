import { maxQuestionLength } from '@tallybus/contracts/socket-frames';
import { raiseHistoryVersion } from '@tallybus/store/history-version';
import { removeRuns } from '@tallybus/store/remove-runs';
import { runs } from '@tallybus/store/tables/runs';
import { sessions } from '@tallybus/store/tables/sessions';
import { inArray } from 'drizzle-orm';
import { z } from 'zod';
import { remarkField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';
import { countHistoryRecords } from '../../crud/totals.ts';
import { stopRuns } from '../runs/stop-runs.ts';

const { id, sessionTitle, sessionContent, conversationId, createTime, updateTime } = sessions;

export const sessionResource = defineResource({
  name: 'session',
  path: '/system/session',
  permission: 'system:session',
  table: sessions,
  label: 'sessionTitle',
  owned: true,
  fields: z.object({
    sessionTitle: z.string().max(255).default(''),
    // RuoYi's client sends the whole first question here.
    sessionContent: z.string().max(maxQuestionLength).optional(),
    conversationId: z.string().max(64).optional(),
    remark: remarkField,
  }),
  async afterSave(_id, { db, existing }) {
    if (existing) await raiseHistoryVersion(db, [existing]);
  },
  settle: (ids, gateway, { identity }) =>
    stopRuns(gateway, identity, inArray(runs.activeSessionId, ids)),
  async beforeRemove(rows, { db }) {
    const ids = rows.map((row) => row.id);
    await removeRuns(db, inArray(runs.sessionId, ids));
  },
  afterRemove: (rows, { db }) => raiseHistoryVersion(db, rows),
  total: countHistoryRecords,
  filters: {
    sessionTitle: contains(sessionTitle),
    sessionContent: contains(sessionContent),
    conversationId: equals(conversationId),
  },
  sortable: { id, sessionTitle, createTime, updateTime },
  order: { by: createTime, descending: true },
});
