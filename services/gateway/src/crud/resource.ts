import type { Identity } from '@tallybus/contracts/identity';
import type { Configuration, TenantTable } from '@tallybus/store/configuration';
import type { SQL } from 'drizzle-orm';
import type { MySqlColumn } from 'drizzle-orm/mysql-core';
import type { z } from 'zod';
import type { Caller } from '../auth/caller.ts';
import type { Gateway } from '../gateway.ts';
import type { Change } from './change.ts';
import type { Listing } from './listing.ts';
import type { RecordTypes } from './record-types.ts';

/** A row, a request or a response, where the code serves any resource. */
export type Values = Record<string, unknown>;

export type RowOf<Table extends TenantTable> = Table['$inferSelect'] & { id: string };
type ColumnOf<Table extends TenantTable> = keyof Table['$inferSelect'] & string;
type FieldOf<Fields extends z.ZodObject> = keyof Fields['shape'] & string;

/** A field that references one or more records of the tenant. */
export interface Reference {
  field: string;
  table: TenantTable;
  /** What the field holds; by default the id. */
  by?: MySqlColumn;
  /** Restricts the valid targets. `noun` describes them in the error message. */
  where?: SQL;
  noun: string;
  /** Values that need no record. */
  builtIn?: string[];
  /** Allows values without a record. A referenced record still cannot be deleted. */
  mayBeUnknown?: boolean;
}

export interface Warning {
  message: string;
}

export interface SaveContext<Table extends TenantTable> extends Change {
  /** The record as it was; absent when it is being created. */
  existing: RowOf<Table> | undefined;
  /** Whether the address is the operator's. Pass it to `checkUrl` or `checkHost`. */
  trusted: boolean;
  /** Adds a warning to the response without rejecting the record. */
  warn(warning: Warning): void;
}

/** A kind of record that is managed through RuoYi's list, detail, create, edit, delete and export. */
export interface Resource<
  Table extends TenantTable = TenantTable,
  Fields extends z.ZodObject = z.ZodObject,
> extends Listing {
  /** For messages and, without its spaces, for the audit log. */
  name: string;
  path: string;
  /** The prefix of its permissions: `:list`, `:query`, `:add`, `:edit`, `:remove`, `:export`. */
  permission: string;
  table: Table & { recordRevision: MySqlColumn };
  /** The column that holds the display name. */
  label: ColumnOf<Table>;
  /** What RuoYi calls the id, which an edit may give in place of `id`. */
  idAlias?: string;
  /** Records are their creator's (`userId`). They are then not configuration, and not audited. */
  owned?: boolean;
  /** Narrows the tenant's records to those that this user may see. */
  visibleTo?(identity: Identity): SQL;

  /**
   * A whole record as a client writes it, with defaults; use `optional`, never `nullable`. A field
   * named like a column is stored in it and shown. Any other is for `prepare`, and is never shown.
   */
  fields: Fields;
  /** Values for the fields that a new record leaves out, where those depend on other records. */
  loadDefaults?(reader: Pick<Change, 'db' | 'caller'>): Promise<Partial<z.input<Fields>>>;
  /** Validated on save. A referenced record cannot be deleted. */
  references?: (Reference & { field: FieldOf<Fields> })[];
  /** A field that is stored encrypted. Responses contain only `hasSecret`. */
  secret?: { field: FieldOf<Fields>; column: ColumnOf<Table> };
  /** Further sealed fields, under the same rules as `secret`. `hasSecret` does not cover them. */
  extraSecrets?: { field: FieldOf<Fields>; column: ColumnOf<Table> }[];
  /** The fields that say where the secret is sent. They also decide the `trusted` column. */
  address?: FieldOf<Fields>[];
  /** Stored values of the fields that are not columns, for an edit that leaves them out. */
  storedFields?(row: RowOf<Table>, change: Change): Partial<z.input<Fields>>;
  /** Validates the merged record and returns additional column values. */
  prepare?(
    input: z.output<Fields>,
    saving: SaveContext<Table>,
  ): Promise<Partial<Table['$inferInsert']>> | Partial<Table['$inferInsert']>;
  /** The id of a record that a create with `columns` edits instead. It checks that permission. */
  findReplaced?(columns: Values, change: Change): Promise<string | undefined>;
  /** Runs in the transaction. For anything outside the database, use `afterCommit`. */
  afterSave?(id: string, saving: SaveContext<Table>): Promise<void> | void;
  /** Runs before a delete request's transaction, for what must not wait inside one. */
  settle?(ids: string[], gateway: Gateway, caller: Caller): Promise<void>;
  /** May reject the deletion, or delete dependent records. */
  beforeRemove?(rows: RowOf<Table>[], change: Change): Promise<void> | void;
  /** Runs in the transaction, once the records are deleted. */
  afterRemove?(rows: RowOf<Table>[], change: Change): Promise<void>;

  /** For large tables: `countConfigurationRecords` or `countHistoryRecords`. */
  total?(configuration: Configuration, key: MySqlColumn, where: SQL): Promise<number>;

  /** Response-only fields. One that is named like a column shows that column. */
  shown?: z.ZodRawShape;
  /** Computes the `shown` fields that are not columns. */
  show?(row: RowOf<Table>, caller: Caller): Promise<Values> | Values;
  /** For the export: each field's heading. By default all fields, under their own names. */
  sheet?: { name: string; headings: Record<string, string> };
}

/** Checks a declaration against its own table and fields. The shared code then needs neither type. */
export function defineResource<
  Table extends TenantTable,
  Fields extends z.ZodObject,
  Shown extends z.ZodRawShape = Record<never, never>,
  Secret extends string = never,
  Owned extends boolean = false,
>(
  resource: Resource<Table, Fields> & { shown?: Shown; secret?: { field: Secret }; owned?: Owned },
): Omit<Resource, 'table'> & {
  table: Table;
  /** Type-only, for `api-types.ts`: it is undefined at run time. */
  $types?: RecordTypes<Table['$inferSelect'], Fields, Shown, Secret, Owned>;
} {
  return resource as unknown as Resource & { table: Table };
}
