import { z } from 'zod';
import { type Environment, readSettings } from './settings.ts';

const settings = z.object({ TALLYBUS_DRAIN_SECONDS: z.coerce.number().nonnegative().default(5) });

/** How long a stopping service lets its work finish before it lets go of the rest. */
export function readDrainMs(env: Environment): number {
  return readSettings(settings, env).TALLYBUS_DRAIN_SECONDS * 1000;
}
