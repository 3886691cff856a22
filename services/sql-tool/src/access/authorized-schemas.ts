import { createFingerprint } from '@tallybus/authorization/fingerprint';
import { Grant, loadGrant } from '@tallybus/authorization/grant';
import type { DataAccess } from '@tallybus/contracts/data-access';
import { TallybusError } from '@tallybus/contracts/errors';
import type { SourceCheck } from '@tallybus/contracts/sql-admin';
import type { Configuration } from '@tallybus/store/configuration';
import type { Store } from '@tallybus/store/store';
import type { DataSource } from '@tallybus/store/tables/data-sources';
import { users } from '@tallybus/store/tables/users';
import { persistReferences } from '../catalog/reference-writer.ts';
import type { DataSourceRegistry } from '../drivers/data-source-registry.ts';
import { AuthorizedSchema } from './authorized-schema.ts';

export interface OpenedSchema {
  view: AuthorizedSchema;
  grant: Grant;
  configuration: Configuration;
}

/** Shared by the users whose access is the same. */
interface Slot {
  view?: AuthorizedSchema;
}

/** The minimum interval between catalog refreshes caused by a missing allowed table. */
const recheckMs = 5000;

/** Gives a user's current view of a source, for one round trip to the control database. */
export class AuthorizedSchemas {
  readonly #store: Store;
  readonly #sources: DataSourceRegistry;
  readonly #slots = new WeakMap<Grant, Promise<Slot>>();

  constructor(store: Store, sources: DataSourceRegistry) {
    this.#store = store;
    this.#sources = sources;
  }

  async open(access: DataAccess): Promise<OpenedSchema> {
    const configuration = await this.#store.configuration(access.tenantId);
    const grant = await loadGrant(configuration, access);
    if (grant.agent && grant.agent.status !== '0') {
      throw new TallybusError('agent_disabled', 'This agent is disabled.');
    }
    if (grant.allowedTables.length === 0) {
      const message = 'No tables are allowed. An administrator must list the ones to be queried.';
      throw new TallybusError('no_allowed_tables', message);
    }
    const source = this.#sources.of(grant.source);
    const [catalogue, slot] = await Promise.all([
      source.catalogue(),
      this.#getSlot(configuration, grant),
    ]);
    await persistReferences(this.#store, grant.source, catalogue);
    if (slot.view?.catalogue !== catalogue) {
      slot.view = new AuthorizedSchema(source, catalogue, grant, this.#store.db);
    }
    return { view: slot.view, grant, configuration };
  }

  /** As `open`, but first looks again for allowed tables that were missing. */
  async openComplete(access: DataAccess): Promise<OpenedSchema> {
    const opened = await this.open(access);
    const { view } = opened;
    if (!view.isIncomplete || view.catalogue.age() < recheckMs) return opened;
    await view.source.refresh();
    return this.open(access);
  }

  /** On the schema as it is this moment, since whoever saves has often just changed it. */
  async openToCheck({ access, pendingSource }: SourceCheck): Promise<AuthorizedSchema> {
    if (!pendingSource) {
      await (await this.open(access)).view.source.refresh();
      return (await this.open(access)).view;
    }
    const configuration = await this.#store.configuration(access.tenantId);
    const user = await configuration.record(users, access.userId);
    if (!user) throw new TallybusError('forbidden', 'Your account is gone.');
    // A tenant's changes are serialized, so its pending sources can share one key.
    const id = `pending:${access.tenantId}`;
    const unused = {
      descriptions: [] as DataSource['descriptions'],
      sampleValues: false,
      allowedCredentialColumns: [] as string[],
    };
    const record = { ...unused, ...pendingSource, id } as DataSource;
    const source = this.#sources.of(record);
    return new AuthorizedSchema(
      source,
      await source.refresh(),
      new Grant(record, user, undefined),
      this.#store.db,
    );
  }

  #getSlot(configuration: Configuration, grant: Grant): Promise<Slot> {
    let slot = this.#slots.get(grant);
    if (!slot) {
      const { source, agent, user, policies } = grant;
      const binding = new Set(policies);
      const bound = source.policies.map((policy) => Number(binding.has(policy))).join('');
      const narrowedBy = agent?.allowedTables ? agent.id : '';
      const key = `view:${source.id}:${narrowedBy}:${bound}:${createFingerprint(policies, user)}`;
      slot = configuration.cached<Slot>(key, async () => ({}));
      this.#slots.set(grant, slot);
    }
    return slot;
  }
}
