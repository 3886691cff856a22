import type { Server } from './test-servers.ts';

const digits = `(${[...Array(10).keys()].map((n) => `SELECT ${n} AS n`).join(' UNION ')})`;

/** A subquery whose column n counts from 0 up to a power of ten. */
export function numbersBelow(count: number): string {
  const places = [...Array(Math.log10(count)).keys()];
  const sum = places.map((place) => `d${place}.n * ${10 ** place}`).join(' + ');
  return `(SELECT ${sum} AS n FROM ${places.map((place) => `${digits} d${place}`).join(', ')})`;
}

/** The error's code, or the rows. They are sorted, since rows that tie come in any order. */
export function getOutcome(server: Server, text: string): Promise<unknown[][] | string> {
  return server.confined(text).then(
    ({ rows }) => rows.toSorted(),
    (error) => error.code,
  );
}

/** The tables that the server would read whole, and whether it would look up any index. */
export async function getPlan(
  server: Server,
  text: string,
): Promise<{ scanned: string[]; seeks: boolean }> {
  const { rows, columns } = await server.confined(`EXPLAIN ${text}`);
  const [table, type] = [columns.indexOf('table'), columns.indexOf('type')];
  const steps = rows
    .map((row) => (table < 0 ? row[0] : `${row[type]} on ${row[table]}`))
    .join('\n');
  const scans = steps.matchAll(/(?:Seq Scan|ALL|index) on (\w+)/g);
  return {
    scanned: [...scans].map(([, name]) => name as string),
    seeks: /Index Cond|const|range|index_merge/.test(steps),
  };
}
