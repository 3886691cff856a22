import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { userAttributesSchema } from '@tallybus/contracts/data-access';
import { TallybusError } from '@tallybus/contracts/errors';
import { recordId } from '@tallybus/contracts/ids';
import { describeChanges } from '@tallybus/store/audit-changes';
import type { Database } from '@tallybus/store/database';
import { incrementRevision } from '@tallybus/store/record-revision';
import { endingLogins } from '@tallybus/store/revoke-credentials';
import { type User, users } from '@tallybus/store/tables/users';
import { hashToken } from '@tallybus/store/tokens';
import { and, eq } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { checkCanGrant } from '../../auth/delegation.ts';
import { createEmbedToken } from '../../auth/embed-tokens.ts';
import { auditChange, type Change, changeTenant } from '../../crud/change.ts';
import type { Gateway } from '../../gateway.ts';
import { authorizeAgent } from '../agents/authorize-agent.ts';
import { broadcastLoginChange } from '../users/resource.ts';

export const embedTokenRequestSchema = z.object({
  externalUserId: z
    .union([z.string().min(1).max(200), z.int().transform(String)], {
      error: 'must be a string of 1 to 200 characters, or an integer',
    })
    .describe("The user's id in the host application, compared exactly"),
  attributes: userAttributesSchema.default({}).describe('Row filters read them as `:user.name`'),
  agentIds: z.array(recordId).min(1).max(200).describe('The only agents that the token may ask'),
  expiresInSeconds: z.int().min(1).max(3600).default(900),
});
type EmbedTokenRequest = z.output<typeof embedTokenRequestSchema>;

export async function issueEmbedToken(
  gateway: Gateway,
  caller: Caller,
  request: EmbedTokenRequest,
): Promise<{ access_token: string; expire_in: number; userId: string }> {
  const { identity, credential } = caller;
  if (credential?.kind !== 'key' && credential?.kind !== 'login') {
    throw new TallybusError('forbidden', 'Only an API key or a login can issue an embed token.');
  }
  const { externalUserId, attributes, agentIds, expiresInSeconds } = request;
  checkCanGrant(caller, { roles: [], attributes });
  for (const agentId of agentIds) await authorizeAgent(caller, agentId);

  const { db } = gateway.store;
  const existing = await findEmbeddedUser(db, caller, externalUserId);
  // An unchanged user is not written, because a write invalidates the tenant's caches.
  const isCurrent =
    existing &&
    isDeepStrictEqual(existing.attributes, attributes) &&
    agentIds.every((agentId) => existing.embedAgentIds?.includes(agentId));
  const user = isCurrent
    ? existing
    : await changeTenant(gateway, caller, (change) => upsertEmbeddedUser(change, request));
  if (user.status !== '0') {
    const message = `The embedded user with externalUserId "${externalUserId}" is disabled.`;
    throw new TallybusError('forbidden', message);
  }

  const detail = { name: externalUserId, agentIds, expiresInSeconds };
  await auditChange({ db, caller }, { thing: 'user', verb: 'embed', id: user.id, detail });
  const token = await createEmbedToken(gateway.redis, {
    kind: 'embed',
    identity: { tenantId: identity.tenantId, userId: user.id },
    epoch: user.loginEpoch,
    agentIds,
    expiresAt: Date.now() + expiresInSeconds * 1000,
    issuer: { identity, credential },
  });
  return { access_token: token, expire_in: expiresInSeconds, userId: user.id };
}

/** A digest, because MySQL's collations ignore trailing spaces. */
function getEmbedId({ user }: Caller, externalUserId: string): string {
  return hashToken(JSON.stringify([user.id, externalUserId]));
}

async function findEmbeddedUser(
  db: Database,
  caller: Caller,
  externalUserId: string,
): Promise<User | undefined> {
  const embedId = getEmbedId(caller, externalUserId);
  const [user] = await db
    .select()
    .from(users)
    .where(and(eq(users.tenantId, caller.identity.tenantId), eq(users.embedId, embedId)));
  return user;
}

async function upsertEmbeddedUser(
  change: Change,
  { externalUserId, attributes, agentIds }: EmbedTokenRequest,
): Promise<User> {
  const { db, caller } = change;
  const existing = await findEmbeddedUser(db, caller, externalUserId);
  // Earlier tokens and answers need the earlier agents.
  const embedAgentIds = [...new Set([...(existing?.embedAgentIds ?? []), ...agentIds])];
  const access = { attributes, embedAgentIds };
  if (existing) {
    // Otherwise an earlier token would read rows with the new attributes.
    const revokesTokens = !isDeepStrictEqual(existing.attributes, attributes);
    await db
      .update(users)
      .set({ ...access, ...incrementRevision(users), ...(revokesTokens && endingLogins()) })
      .where(eq(users.id, existing.id));
    if (revokesTokens) broadcastLoginChange(change, existing.id);
  } else {
    await db.insert(users).values({
      ...access,
      tenantId: caller.identity.tenantId,
      // Row filters read the name, so the issuer must not influence it. The index makes it unique.
      userName: `embed:${randomBytes(16).toString('hex')}`,
      nickName: externalUserId,
      roles: [],
      embedIssuerId: caller.user.id,
      embedId: getEmbedId(caller, externalUserId),
    });
  }
  const user = (await findEmbeddedUser(db, caller, externalUserId)) as User;
  const changes = describeChanges(Object.keys(access), existing, access);
  const detail = { name: externalUserId, by: 'embed', changes };
  const verb = existing ? 'update' : 'create';
  await auditChange(change, { thing: 'user', verb, id: user.id, detail });
  return user;
}
