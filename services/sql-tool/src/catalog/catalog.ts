import { isDeepStrictEqual } from 'node:util';
import type { Table } from '@tallybus/sql/analysis/table';
import type { Server } from '../drivers/driver.ts';

export interface CatalogContents {
  server: Server;
  schema: string;
  tables: Table[];
}

/** Every table of a source that its account can see, whoever may read it. */
export class Catalog {
  readonly server: Server;
  readonly schema: string;
  readonly tables: Table[];
  readonly #names: NameIndex<Table>;
  #readAt = Date.now();

  /** An unchanged catalogue keeps its identity, and so all that was derived from it. */
  static after(previous: Catalog | undefined, contents: CatalogContents): Catalog {
    const unchanged =
      previous?.server.label === contents.server.label &&
      previous.server.timezone === contents.server.timezone &&
      !previous.server.missingZones === !contents.server.missingZones &&
      isDeepStrictEqual(previous.tables, contents.tables);
    if (!unchanged) return new Catalog(contents);
    previous.#readAt = Date.now();
    return previous;
  }

  constructor({ server, schema, tables }: CatalogContents) {
    this.server = server;
    this.schema = schema;
    this.tables = tables;
    this.#names = new NameIndex(tables);
  }

  find(name: string): Table | undefined {
    return this.#names.find(name);
  }

  age(): number {
    return Date.now() - this.#readAt;
  }
}

/** Finds by exact name, or else in any letter case. */
export class NameIndex<Named extends { name: string }> {
  readonly #exact: Map<string, Named>;
  readonly #folded: Map<string, Named>;

  constructor(items: Named[]) {
    this.#exact = new Map(items.map((item) => [item.name, item]));
    this.#folded = new Map(items.map((item) => [item.name.toLowerCase(), item]));
  }

  find(name: string): Named | undefined {
    return this.#exact.get(name) ?? this.#folded.get(name.toLowerCase());
  }
}
