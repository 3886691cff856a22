import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import { readSettings } from '@tallybus/runtime/settings';
import { hashPassword } from '@tallybus/store/passwords';
import { incrementRevision } from '@tallybus/store/record-revision';
import { users } from '@tallybus/store/tables/users';
import { eq } from 'drizzle-orm';
import { z } from 'zod';
import { getLogin } from '../../auth/caller.ts';
import { changeAsLogin } from '../../auth/change-as-login.ts';
import { LoginGuard } from '../../auth/login-guard.ts';
import { getPermissions, hasPermission } from '../../auth/permissions.ts';
import { auditChange } from '../../crud/change.ts';
import { createSerializer } from '../../crud/view.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import {
  broadcastLoginChange,
  passwordField,
  revokeOtherLogins,
  userInfoSchema,
  userResource,
} from './resource.ts';

const settingsSchema = z.object({
  TALLYBUS_TRACE_URL: z
    .string()
    .regex(/^https?:\/\/\S*\{traceId\}/, 'must be like http://localhost:16686/trace/{traceId}')
    .optional(),
});

export function registerProfileRoutes(app: App, gateway: Gateway): void {
  const serializeUser = createSerializer(userResource);
  const guard = new LoginGuard(gateway);
  const { TALLYBUS_TRACE_URL: traceUrl } = readSettings(settingsSchema, gateway.env);

  app.get(
    '/system/user/getInfo',
    { schema: { summary: 'Who you are, and what you may do', response: okSchema(userInfoSchema) } },
    async ({ caller }) =>
      ok({
        // `remark` is an administrator's note, and is hidden from the user.
        user: { ...(await serializeUser(caller.user, caller)), remark: null },
        roles: caller.user.roles,
        permissions: getPermissions(caller),
        traceUrl: hasPermission(caller, 'monitor:run:list') ? traceUrl : undefined,
      }),
  );

  app.put(
    '/system/user/profile/updatePwd',
    {
      schema: {
        summary: 'Change your password, which ends your other logins',
        body: z.object({ oldPassword: z.string().max(200), newPassword: passwordField }),
        response: okSchema(z.null()),
      },
    },
    async ({ caller, body, ip }) => {
      const { user } = caller;
      getLogin(caller, 'change a password');
      if (user.passwordHash === null) {
        throw new TallybusError('invalid_request', 'Your identity provider keeps your password.');
      }
      await guard.countAttemptFrom(ip);
      if (!(await guard.checkPassword({ ...user, user, password: body.oldPassword }))) {
        // Not a 401, because clients discard their token on that status.
        throw createFieldError('oldPassword', 'incorrect_password', 'that is not your password.');
      }
      const passwordHash = await hashPassword(body.newPassword);
      await changeAsLogin(gateway, caller, async (change) => {
        await change.db
          .update(users)
          .set({ passwordHash, ...incrementRevision(users) })
          .where(eq(users.id, user.id));
        await revokeOtherLogins(change, user.id);
        const detail = { name: user.userName, changed: ['passwordHash'] };
        await auditChange(change, { thing: 'user', verb: 'update', id: user.id, detail });
        broadcastLoginChange(change, user.id);
      });
      return ok(null);
    },
  );
}
