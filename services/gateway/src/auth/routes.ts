import { TallybusError } from '@tallybus/contracts/errors';
import { defaultTenantId } from '@tallybus/contracts/identity';
import { loginsChanged } from '@tallybus/contracts/logins';
import { writeAudit } from '@tallybus/store/audit';
import { users } from '@tallybus/store/tables/users';
import { and, eq } from 'drizzle-orm';
import { z } from 'zod';
import type { App, Gateway } from '../gateway.ts';
import { ok } from '../http/envelope.ts';
import { getLogin } from './caller.ts';
import { logIn } from './log-in.ts';
import { LoginGuard } from './login-guard.ts';
import { revokeLogin } from './login-states.ts';
import { registerOauthConsentRoutes } from './oauth/consent-routes.ts';
import { registerOauthMetadataRoutes } from './oauth/metadata.ts';
import { registerOauthTokenRoutes } from './oauth/token-routes.ts';
import { readLoginSettings } from './settings.ts';

const credentials = z.object({
  username: z.string().max(200),
  password: z.string().max(200),
  tenantId: z
    .union([z.string().max(20), z.int()])
    .nullish()
    .transform((id) => String(id || defaultTenantId)),
  clientId: z.string().max(100).nullish(),
});

export function registerAuthRoutes(app: App, gateway: Gateway): void {
  const { store, bus, env } = gateway;
  const guard = new LoginGuard(gateway);
  const seconds = readLoginSettings(env).TALLYBUS_LOGIN_SECONDS;
  const config = { public: true };
  registerOauthMetadataRoutes(app, gateway);
  registerOauthConsentRoutes(app, gateway);
  registerOauthTokenRoutes(app, gateway);

  app.post(
    '/auth/login',
    { config, schema: { summary: 'Log in with a password', body: credentials } },
    async ({ body, ip }) => {
      const { username: userName, password, tenantId, clientId } = body;
      await guard.countAttemptFrom(ip);
      const [user] = await store.db
        .select()
        .from(users)
        .where(and(eq(users.tenantId, tenantId), eq(users.userName, userName)));
      const isPasswordValid = await guard.checkPassword({ tenantId, userName, user, password });
      if (user && isPasswordValid) {
        const login = await logIn(gateway, user, { method: 'password', address: ip, seconds });
        return ok({ ...login, client_id: clientId ?? null });
      }
      // An unknown user name is not audited: it is often a password entered in the wrong field.
      if (user) {
        await writeAudit(store.db, {
          tenantId: user.tenantId,
          actorId: null,
          action: 'user.login',
          target: `user:${user.id}`,
          outcome: 'refused',
          detail: { method: 'password', address: ip },
        });
      }
      throw new TallybusError('wrong_password', 'The user name or the password is wrong.');
    },
  );

  app.post('/auth/logout', { schema: { summary: 'End this login' } }, async ({ caller }) => {
    await revokeLogin(gateway, getLogin(caller, 'log out, only be revoked').digest);
    bus.notify(loginsChanged, caller.identity);
    return ok(null);
  });

  // RuoYi's admin client asks these before it shows its login form. Tenants are not made public.
  app.get('/auth/code', { config, schema: { summary: 'Says that there is no captcha' } }, () =>
    ok({ captchaEnabled: false }),
  );
  app.get(
    '/auth/tenant/list',
    { config, schema: { summary: 'Says that no tenants are listed' } },
    () => ok({ tenantEnabled: false, voList: [] }),
  );
}
