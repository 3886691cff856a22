const maxTablesListed = 300;

export function searchTables<Table extends { name: string; comment: string }>(
  tables: Table[],
  search = '',
): { tables: Table[]; notListed?: number } {
  const found = tables.filter(({ name, comment }) =>
    `${name} ${comment}`.toLowerCase().includes(search.toLowerCase()),
  );
  const notListed = Math.max(0, found.length - maxTablesListed) || undefined;
  return { tables: found.slice(0, maxTablesListed), notListed };
}
