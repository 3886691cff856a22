export interface TableColumn {
  name: string;
  /** As the server spells it, such as `decimal(10,2)`. */
  type: string;
  comment: string;
  /** The expression of a generated column. */
  generatedFrom?: string;
  collation?: string;
  /** A MySQL TIMESTAMP column whose values all have the session's fixed offset. */
  hasSessionOffset?: boolean;
}

export interface ForeignKey {
  columns: string[];
  table: string;
  references: string[];
}

export interface Table {
  name: string;
  kind: 'table' | 'view';
  comment: string;
  columns: TableColumn[];
  primaryKey: string[];
  uniqueKeys: string[][];
  foreignKeys: ForeignKey[];
  /** The tables whose rows a view or partition shows. A view lacks it if they are not all known. */
  reads?: string[];
}

/** What a driver reads from the server's own catalog, as rows of text. */
export interface CatalogRows {
  /** name, `view` or `table`, comment */
  tables: string[][];
  /** table, name, type, comment, generation expression, collation; in the table's order */
  columns: string[][];
  /** table, constraint (or `PRIMARY`), column, any referenced table and column; in order */
  keys: string[][];
  /** view, what it reads or `unknownBaseTable` */
  viewReads: string[][];
}

/** In place of a table's name: a function, or something in another schema, that may read any table. */
export const unknownBaseTable = '';

export function assembleTables(rows: CatalogRows): Table[] {
  const tables = new Map<string, Table>();
  for (const [name = '', kind, comment = ''] of rows.tables) {
    const parts = { columns: [], primaryKey: [], uniqueKeys: [], foreignKeys: [] };
    tables.set(name, { name, kind: kind === 'view' ? kind : 'table', comment, ...parts });
  }
  for (const [table = '', name = '', type = '', comment = '', ...more] of rows.columns) {
    const [generatedFrom, collation] = more.map((text) => text || undefined);
    tables.get(table)?.columns.push({ name, type, comment, generatedFrom, collation });
  }
  addKeys(tables, rows.keys);
  for (const [name = '', read = ''] of rows.viewReads) {
    const view = tables.get(name);
    if (view) view.reads = [...(view.reads ?? []), read];
  }
  for (const table of tables.values()) {
    if (table.kind === 'view' && table.reads?.includes(unknownBaseTable)) table.reads = undefined;
  }
  return [...tables.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function addKeys(tables: Map<string, Table>, rows: string[][]): void {
  const keys = new Map<string, ForeignKey>();
  for (const [name = '', constraint, column = '', target = '', reference = ''] of rows) {
    const table = tables.get(name);
    if (!table) continue;
    const id = `${name}\0${constraint}\0${target}`;
    let key = keys.get(id);
    if (!key) {
      key = { columns: [], table: target, references: [] };
      keys.set(id, key);
      if (target) table.foreignKeys.push(key);
      else if (constraint === 'PRIMARY') table.primaryKey = key.columns;
      else table.uniqueKeys.push(key.columns);
    }
    key.columns.push(column);
    key.references.push(reference);
  }
}
