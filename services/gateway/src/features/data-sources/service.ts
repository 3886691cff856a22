import { hasCode } from '@tallybus/contracts/errors';
import { checkPolicies, testSource } from '@tallybus/contracts/sql-admin';
import type { DataSource } from '@tallybus/store/tables/data-sources';
import { z } from 'zod';
import type { Gateway } from '../../gateway.ts';

export const dataSourceTestSchema = z.object({
  success: z.boolean(),
  message: z.string(),
  ...testSource.reply.partial().shape,
  ...checkPolicies.reply.partial().shape,
});

export async function testDataSource(
  { bus }: Gateway,
  source: DataSource,
): Promise<z.infer<typeof dataSourceTestSchema>> {
  try {
    const connectionInfo = await bus.request(testSource, { source });
    const { policies, relationships } = source;
    const policyCheck = await bus.request(checkPolicies, { source, policies, relationships });
    const writeAccessWarning = connectionInfo.canWrite
      ? ' The account can write: use one that can only read.'
      : '';
    const timezoneWarning = connectionInfo.timezoneMismatch
      ? ` Its timezone is ${connectionInfo.timezone}, but the server is in ${connectionInfo.serverTimezone}: clear timezone unless that is intended.`
      : '';
    return {
      success: true,
      message: `Connected to ${connectionInfo.version}.${writeAccessWarning}${timezoneWarning}`,
      ...connectionInfo,
      ...policyCheck,
    };
  } catch (error) {
    if (!hasCode(error, 'source_unavailable')) throw error;
    return { success: false, message: error.message };
  }
}
