// How long the guard holds the event loop on the largest inputs of each shape that it admits.

import type { Dialect } from '@tallybus/sql/dialects/quoting';
import { type GuardedTable, guardQuery } from '@tallybus/sql/guard/guard';
import { limits } from '@tallybus/sql/parser/limits';

const allowedMs = 50;
const list = (count: number, item: (index: number) => string, separator = ','): string =>
  Array.from({ length: count }, (_, index) => item(index)).join(separator);
const nest = (open: string, inside: string, close: string, depth = limits.depth - 3): string =>
  open.repeat(depth) + inside + close.repeat(depth);
const joined = `t0 ${list(limits.joined - 1, (i) => `JOIN t${i + 1} ON t${i + 1}.c0 = 1`, ' ')}`;
const where = (condition: string): string => `SELECT EXP(c1) FROM t0 WHERE ${condition}`;

const shapes: Record<string, (size: number) => string> = {
  'IN list': (n) => where(`c0 IN (${list(n, String)})`),
  outputs: (n) => `SELECT ${list(n, (i) => `c${i % 500}`)} FROM t0 ORDER BY 1`,
  'AND chain': (n) => where(list(n, () => 'c0=1', ' AND ')),
  'OR chain': (n) => where(list(n, () => 'c0=1', ' OR ')),
  'names among many joins': (n) =>
    `SELECT 1 FROM ${joined} WHERE ${list(n, () => 't9.c0', ' AND ')}`,
  'unknown names among many joins': (n) =>
    `SELECT 1 FROM ${joined} WHERE ${list(n, (i) => `x${i}`, ' AND ')}`,
  'many wide tables': (n) => list(n, (i) => `SELECT * FROM t${i} WHERE c0 = 1`, ' UNION '),
  'nested WITH over wide tables': (n) =>
    list(n, (i) => `SELECT * FROM (WITH w AS (SELECT * FROM t${i}) SELECT * FROM w) x`, ' UNION '),
  'grouping wide tables by key': (n) =>
    list(n, (i) => `SELECT * FROM t${i} GROUP BY c0`, ' UNION '),
  CTEs: (n) => `WITH ${list(n, (i) => `w${i} AS (SELECT 1)`)} SELECT 1 FROM t0`,
  'literal branches': (n) => `SELECT 1 FROM t0${' UNION SELECT 1'.repeat(n)}`,
  'nested parentheses': (n) => where(list(n, () => nest('(', 'c0', ')'), ' AND ')),
  'nested subqueries': (n) => `SELECT ${list(n, () => nest('(', 'SELECT 1', ')'))}`,
  'nested CAST': (n) => `SELECT ${list(n, () => nest('CAST(', 'c0', ' AS CHAR)'))} FROM t0`,
  'nested TRIM': (n) => `SELECT ${list(n, () => nest('TRIM(', 'c0', ')'))} FROM t0 ORDER BY 1`,
  'nested dates': (n) => `SELECT ${list(n, () => nest('DATE(', 'x', ')'))} FROM t0 ORDER BY 1`,
  'nested OR around a list': (n) => where(nest('(c0=1 OR ', `c0 IN (${list(n, String)})`, ')')),
  'nested comparisons around a list': (n) =>
    where(nest('(', `c0 IN (${list(n, () => 'c0')})`, ')=1', 45)),
  'one string': (n) => where(`c0 = '${"''".repeat(n)}'`),
  'one name': (n) => `SELECT ${'华A'.repeat(n)} FROM t0`,
  'one number': (n) => `SELECT ${'1'.repeat(n)}a FROM t0`,
  comments: (n) => `SELECT 1 ${'/**/ '.repeat(n)}`,
  'nested comments': (n) => `SELECT 1 ${'/* '.repeat(n)}${'*/ '.repeat(n)}`,
};

const columns = Array.from({ length: 500 }, (_, index) => ({ name: `c${index}`, type: 'int' }));
const tables = new Map<string, GuardedTable>();
for (let index = 0; index < 2000; index++) {
  const name = `t${index}`;
  tables.set(name, { name, columns, primaryKey: ['c0'], hidesColumns: true, rowFilter: 'c1 = 1' });
}

/** The outcome, and the longest stretch without a turn of the event loop, in the thread's time. */
async function run(sql: string, dialect: Dialect): Promise<{ passed: boolean; blocked: number }> {
  const request = { sql, dialect, schema: 's', tables, foldsTableCase: true };
  let [blocked, wall, cpu] = [0, performance.now(), process.cpuUsage()];
  let timer = setImmediate(turn);
  function turn(): void {
    const { user, system } = process.cpuUsage(cpu);
    // Wall time includes other processes, and CPU time other threads. Both bound this thread's.
    blocked = Math.max(blocked, Math.min(performance.now() - wall, (user + system) / 1000));
    [wall, cpu] = [performance.now(), process.cpuUsage()];
    clearImmediate(timer);
    timer = setImmediate(turn);
  }
  const passed = await guardQuery(request).then(Boolean, () => false);
  turn();
  clearImmediate(timer);
  return { passed, blocked };
}

const results: Record<string, Record<string, string>> = {};
for (const [name, shape] of Object.entries(shapes)) {
  for (const dialect of ['mariadb', 'mysql', 'postgres'] as const) {
    // Every attempt of the search counts, the cold and the refused ones too.
    let [admitted, refused, worst] = [0, Number(limits.characters), 0];
    while (refused - admitted > 1 + admitted / 50) {
      const size = Math.min(Math.floor((admitted + refused) / 2), Math.max(64, admitted * 8));
      const { passed, blocked } = await run(shape(size), dialect);
      worst = Math.max(worst, blocked);
      if (passed) admitted = size;
      else refused = size;
    }
    results[name] = { ...results[name], [dialect]: `${worst.toFixed(1)} ms (size ${admitted})` };
    if (worst >= allowedMs) process.exitCode = 1;
  }
}
console.table(results);
