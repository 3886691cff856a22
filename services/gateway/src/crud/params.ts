import { recordId } from '@tallybus/contracts/ids';
import { z } from 'zod';

export const idParams = z.object({ id: recordId });

export const idsParams = z.object({
  ids: z
    .string()
    .transform((list): (string | number)[] => list.split(','))
    .pipe(z.array(recordId).max(1000))
    .describe('Ids, separated by commas'),
});
