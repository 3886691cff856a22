import { failureSchema } from '@tallybus/contracts/errors';
import { z } from 'zod';

// A server answers on the request's inbox: an empty beat every second while it works, then the
// reply. So a caller can tell a slow server from a dead one. A caller that gives up publishes the
// inbox's name on the abort subject.

export const beatMs = 1000;
export const beatHeader = 'Tallybus-Working';
export const runHeader = 'Tallybus-Run';

export const replySchema = z.object({
  value: z.unknown().optional(),
  failure: failureSchema.optional(),
});

export function abortSubject(subject: string): string {
  return `${subject}.abort`;
}

export function getService(subject: string): string {
  return subject.split('.')[1] ?? subject;
}
