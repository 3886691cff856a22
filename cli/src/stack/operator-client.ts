import { TallybusClient } from '@tallybus/client/client';
import { defaultTenantId as tenantId } from '@tallybus/contracts/identity';
import type { StackConnectionInfo } from './data-directory.ts';
import { issueToken } from './local-login.ts';

export async function operatorClient(
  card: Pick<StackConnectionInfo, 'url' | 'settings' | 'operatorId'>,
): Promise<TallybusClient> {
  const token = await issueToken(card.settings, { tenantId, userId: card.operatorId });
  return new TallybusClient({ url: card.url, token });
}
