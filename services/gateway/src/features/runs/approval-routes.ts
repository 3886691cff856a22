import { decisionSchema } from '@tallybus/contracts/approvals';
import { generatedId } from '@tallybus/contracts/ids';
import { z } from 'zod';
import type { App, Gateway } from '../../gateway.ts';
import { ok } from '../../http/envelope.ts';
import { approveCall } from './approve.ts';

const schema = {
  summary: 'Approve or decline a tool call',
  params: z.object({ id: generatedId }),
  body: decisionSchema,
};

export function registerApprovalRoutes(app: App, gateway: Gateway): void {
  app.post('/agent/run/:id/approve', { schema }, async ({ params, body, caller }) => {
    await approveCall(gateway, caller.identity, params.id, body);
    return ok(null);
  });
}
