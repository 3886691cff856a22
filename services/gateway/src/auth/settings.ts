import { countSetting, type Environment, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';

const settings = z.object({
  TALLYBUS_LOGIN_SECONDS: countSetting(7 * 24 * 3600),
  TALLYBUS_OIDC_KEY_DAYS: z.coerce.number().positive().max(3650).default(30),
  TALLYBUS_LOCKOUT_ATTEMPTS: countSetting(5),
  TALLYBUS_LOCKOUT_SECONDS: countSetting(600),
  TALLYBUS_ADDRESS_LOGINS_PER_MINUTE: countSetting(120),
});
export type LoginSettings = z.output<typeof settings>;

export function readLoginSettings(env: Environment): LoginSettings {
  return readSettings(settings, env);
}
