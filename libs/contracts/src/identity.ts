import { z } from 'zod';

export const defaultTenantId = '000000';

/** Who asks. It carries no rights: each service looks up the current ones. */
export const identitySchema = z.object({ tenantId: z.string(), userId: z.string() });
export type Identity = z.infer<typeof identitySchema>;
