import type { Grant } from '@tallybus/authorization/grant';
import type { RelationshipGraph } from '@tallybus/authorization/relationships/graph';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Dialect, SqlValue } from '@tallybus/sql/dialects/quoting';
import type { Access } from '@tallybus/sql/guard/allowed-tables';
import { type GuardedQuery, guardQuery } from '@tallybus/sql/guard/guard';
import type { Database } from '@tallybus/store/database';
import { type Catalog, NameIndex } from '../catalog/catalog.ts';
import type { DataSourceClient } from '../drivers/data-source-client.ts';
import { AccessValueReader } from './values/access-value-reader.ts';
import { applyGrant, mentions, type VisibleTable, type WithheldTable } from './visible-tables.ts';

const namesListed = 30;

/** A source as users with the same access see it, until its configuration or schema changes. */
export class AuthorizedSchema {
  /** Differs between any two views. */
  readonly key = crypto.randomUUID();
  readonly source: DataSourceClient;
  readonly catalogue: Catalog;
  readonly dialect: Dialect;
  /** Of the whole source, so it names tables and columns that the user may not know. */
  readonly graph: RelationshipGraph;
  readonly timezone: string;
  readonly maxRows: number;
  readonly timeoutSeconds: number;
  readonly sampleValues: boolean;
  readonly tables: ReadonlyMap<string, VisibleTable>;
  /** Some allowed table is missing or withheld, which a catalog refresh might resolve. */
  readonly isIncomplete: boolean;
  readonly accessValues: AccessValueReader;
  readonly #names: NameIndex<VisibleTable>;
  readonly #withheld: WithheldTable[];

  constructor(source: DataSourceClient, catalogue: Catalog, grant: Grant, db: Database) {
    const { visible, withheld, conditions } = applyGrant(catalogue, grant);
    this.graph = conditions.inheritance.graph;
    this.source = source;
    this.catalogue = catalogue;
    this.dialect = catalogue.server.dialect;
    this.timezone = catalogue.server.timezone;
    this.maxRows = grant.source.maxRows;
    this.timeoutSeconds = grant.source.timeoutSeconds;
    this.sampleValues = grant.source.sampleValues;
    this.tables = new Map(visible.map((table) => [table.name, table]));
    this.isIncomplete = visible.length < grant.allowedTables.length;
    this.accessValues = new AccessValueReader(this, grant, db);
    this.#names = new NameIndex(visible);
    this.#withheld = withheld;
  }

  /** By exact name, or else in any letter case. */
  find(name: string): VisibleTable | undefined {
    return this.#names.find(name);
  }

  require(name: string): VisibleTable {
    const table = this.find(name);
    if (table) return table;
    const names = [...this.tables.keys()];
    const listed = names.slice(0, namesListed).join(', ') + (names[namesListed] ? ', …' : '');
    const message = `The table ${name.slice(0, 128)} is not allowed. Allowed tables: ${listed}.`;
    throw this.#explainWithheld(name) ?? new TallybusError('table_not_allowed', message);
  }

  get guardAccess(): Access {
    const { dialect, tables, catalogue } = this;
    const { foldsTableCase, missingZones } = catalogue.server;
    return { dialect, schema: catalogue.schema, tables, foldsTableCase, missingZones };
  }

  async guard(sql: string, parameters?: readonly SqlValue[]): Promise<GuardedQuery> {
    try {
      return await guardQuery({ sql, parameters, ...this.guardAccess });
    } catch (error) {
      const isUnlisted = error instanceof TallybusError && error.code === 'table_not_allowed';
      throw (isUnlisted && this.#explainWithheld(sql)) || error;
    }
  }

  #explainWithheld(text: string): TallybusError | undefined {
    const table = this.#withheld.find(({ name }) => mentions(text, name));
    if (!table) return undefined;
    const message = `${table.name} is withheld: ${table.reason}. An administrator can mend that.`;
    return new TallybusError('table_not_allowed', message);
  }
}
