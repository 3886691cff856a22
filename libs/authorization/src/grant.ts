import type { AccessSnapshot, DataAccess, Policy } from '@tallybus/contracts/data-access';
import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import type { Configuration } from '@tallybus/store/configuration';
import { type Agent, agents } from '@tallybus/store/tables/agents';
import { type DataSource, dataSources } from '@tallybus/store/tables/data-sources';
import { removedAgents } from '@tallybus/store/tables/removed-agents';
import { type User, users } from '@tallybus/store/tables/users';
import { areAccessValuesValid, mayReadAccessTable } from './access-values.ts';
import { canUseAgent } from './agent-access.ts';
import { findBaseTables, getRowFilters, isAccessPreserved } from './fingerprint.ts';
import { InheritanceChecker } from './relationships/inheritance-snapshot.ts';

type Restrictions = Pick<Agent, 'id' | 'agentName' | 'allowedTables' | 'roles' | 'status'>;

/** What one user may read of one source, at one version of the configuration. */
export class Grant {
  readonly source: DataSource;
  readonly user: User;
  readonly agent: Restrictions | undefined;
  /** The source's allowlist, narrowed by the agent's. */
  readonly allowedTables: string[];
  /** The policies that restrict this user. */
  readonly policies: Policy[];
  /** The tables that have a row filter among those policies. */
  readonly tablesWithFilter: string[];
  readonly #policiesByTable: Map<string, Policy[]>;
  readonly #restrictedTables: Set<string>;
  readonly #reviewedTables: Set<string>;
  readonly #releasedViews: Set<string>;
  #allowedTableSet: Set<string> | undefined;

  constructor(source: DataSource, user: User, agent: Restrictions | undefined) {
    this.source = source;
    this.user = user;
    this.agent = agent;
    const narrowed = agent?.allowedTables && new Set(agent.allowedTables.map(foldCase));
    this.allowedTables = source.allowedTables.filter(
      (name) => narrowed?.has(foldCase(name)) ?? true,
    );
    this.policies = source.policies.filter(
      (policy) =>
        (policy.hiddenColumns.length > 0 || getRowFilters([policy]).length > 0) &&
        !policy.exemptRoles.some((role) => user.roles.includes(role)),
    );
    const filtering = this.policies.filter((policy) => getRowFilters([policy]).length > 0);
    this.tablesWithFilter = filtering.map(({ table }) => table);
    this.#policiesByTable = Map.groupBy(this.policies, ({ table }) => foldCase(table));
    this.#restrictedTables = new Set(this.#policiesByTable.keys());
    this.#reviewedTables = new Set(source.policies.map(({ table }) => foldCase(table)));
    this.#releasedViews = new Set(
      source.policies.filter((it) => it.ignoreBasePolicies).map(({ table }) => foldCase(table)),
    );
  }

  getTablePolicies(table: string): Policy[] {
    return this.#policiesByTable.get(foldCase(table)) ?? [];
  }

  /** Whether an administrator has written a policy for the table, even one that binds nobody. */
  isReviewed(table: string): boolean {
    return this.#reviewedTables.has(foldCase(table));
  }

  ignoresBasePolicies(view: string): boolean {
    return this.#releasedViews.has(foldCase(view));
  }

  allowsCredentialColumn(table: string, column: string): boolean {
    const qualifiedName = foldCase(`${table}.${column}`);
    return this.source.allowedCredentialColumns.some((name) => foldCase(name) === qualifiedName);
  }

  isSnapshotValid({
    table,
    fingerprint,
    accessValues,
    credentialColumns = [],
  }: AccessSnapshot): boolean {
    // Release 0.1.0 recorded no access values, so a revocation since then cannot be ruled out.
    if (!accessValues && this.getTablePolicies(table).some(mayReadAccessTable)) return false;
    this.#allowedTableSet ??= new Set(this.allowedTables.map(foldCase));
    return (
      credentialColumns.every((column) => this.allowsCredentialColumn(table, column)) &&
      this.#allowedTableSet.has(foldCase(table)) &&
      isAccessPreserved(this.getTablePolicies(table), this.user, fingerprint) &&
      (this.ignoresBasePolicies(table) || this.#areBasePoliciesPreserved(table, fingerprint))
    );
  }

  #areBasePoliciesPreserved(view: string, fingerprint: string): boolean {
    return (findBaseTables(this.#restrictedTables, fingerprint)?.tables ?? []).every(
      ({ name, enforced }) =>
        name === foldCase(view) ||
        (enforced !== undefined &&
          isAccessPreserved(this.getTablePolicies(name), this.user, enforced)),
    );
  }
}

function foldCase(name: string): string {
  return name.toLowerCase();
}

/** A deleted agent counts as a disabled one: it reads nothing more, and its answers stay. */
export async function findAgentIncludingDeleted(
  configuration: Configuration,
  id: string,
): Promise<Restrictions | undefined> {
  const present = await configuration.record(agents, id);
  if (present) return present;
  const removed = await configuration.record(removedAgents, id);
  return removed && { ...removed, status: '1' };
}

export function loadGrant(
  configuration: Configuration,
  { userId, dataSourceId, agentId }: Omit<DataAccess, 'tenantId'>,
): Promise<Grant> {
  return configuration.cached(`grant:${userId}:${dataSourceId}:${agentId}`, async () => {
    const [source, user, agent] = await Promise.all([
      configuration.record(dataSources, dataSourceId),
      configuration.record(users, userId),
      agentId ? findAgentIncludingDeleted(configuration, agentId) : undefined,
    ]);
    if (user?.status !== '0') throw new TallybusError('forbidden', 'Your account is disabled.');
    if (agentId && !agent) throw new TallybusError('agent_not_found', 'The agent is gone.');
    // An embedded user keeps an agent only while its issuer does.
    const issuer = user.embedIssuerId
      ? await configuration.record(users, user.embedIssuerId)
      : user;
    if (agent && !(issuer && canUseAgent(user, agent) && canUseAgent(issuer, agent))) {
      throw new TallybusError('forbidden', 'You lack the role that this agent requires.');
    }
    if (!source) {
      const message = 'The data source does not exist. An administrator must configure one.';
      throw new TallybusError('no_data_source', message);
    }
    return new Grant(source, user, agent);
  });
}

export function createAccessNarrowedError(): TallybusError {
  return new TallybusError(
    'access_narrowed',
    'This is withheld, because your access to the data behind it has changed. Ask again.',
  );
}

/** Whether the user's current access includes all access recorded in the snapshots. */
export async function areSnapshotsValid(
  configuration: Configuration,
  userId: string,
  stamps: AccessSnapshot[],
): Promise<boolean> {
  const inheritance = new InheritanceChecker(configuration);
  try {
    for (const snapshot of stamps) {
      const grant = await loadGrant(configuration, { ...snapshot, userId });
      if (!grant.isSnapshotValid(snapshot) || !(await inheritance.isPreserved(grant, snapshot)))
        return false;
    }
    return await areAccessValuesValid(configuration, userId, stamps);
  } catch (error) {
    if (hasCode(error, 'forbidden', 'agent_not_found', 'no_data_source')) return false;
    throw error;
  }
}
