import { recordId } from '@tallybus/contracts/ids';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { changeTenant } from '../../crud/change.ts';
import { digitBooleanField, revisionField } from '../../crud/fields.ts';
import { updateRecord } from '../../crud/save.ts';
import type { App, Gateway } from '../../gateway.ts';
import { type Envelope, ok, okSchema } from '../../http/envelope.ts';
import { passwordField, userResource } from './resource.ts';

/** RuoYi's endpoints that update a single user field. */
export function registerUserRoutes(app: App, gateway: Gateway): void {
  const response = okSchema(z.null());

  async function updateUser(
    caller: Caller,
    { userId, revision, ...body }: { userId: string; revision?: number | null },
  ): Promise<Envelope<null>> {
    await changeTenant(gateway, caller, (change) =>
      updateRecord(change, userResource, { id: userId, revision, body }),
    );
    return ok(null);
  }

  app.put(
    '/system/user/resetPwd',
    {
      config: { permission: 'system:user:resetPwd' },
      schema: {
        summary: "Reset a user's password, which ends their logins and lifts a lockout",
        body: z.object({ userId: recordId, revision: revisionField, password: passwordField }),
        response,
      },
    },
    ({ caller, body }) => updateUser(caller, body),
  );

  app.put(
    '/system/user/changeStatus',
    {
      config: { permission: 'system:user:edit' },
      schema: {
        summary: 'Disable or enable a user',
        body: z.object({ userId: recordId, revision: revisionField, status: digitBooleanField }),
        response,
      },
    },
    ({ caller, body }) => updateUser(caller, body),
  );
}
