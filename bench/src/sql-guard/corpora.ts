// Sends gold queries to the server directly and through the guard, and compares the rows.
// Arguments: dumps (.sql.gz) and question files (.jsonl). A dump replaces its own databases.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { guardQuery } from '@tallybus/sql/guard/guard';
import { createTestDatabase, type TestDatabase } from '@tallybus/sql/guard/test-database';
import { connectToMysql, type Rows } from '@tallybus/sql/guard/test-servers';
import { tokenize } from '@tallybus/sql/parser/lexer';
import { render } from '@tallybus/sql/parser/tokens';
import setUp from '@tallybus/testing/global-set-up';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { quantile } from '../quantile.ts';

interface Question {
  id: string;
  db: string;
  sql: string;
  alt_sql?: string[];
}

type Verdict = 'same rows' | 'same once ties are broken' | 'missed';

const policies = { 'no policy': {}, 'a row filter on every table': { rowFilter: '1 = 1' } };
const requiredShare = 0.995;
const frozenClock = "SET timestamp = 1798909569, time_zone = '+00:00'";

const paths = process.argv.slice(2);
const questionFiles = paths.filter((path) => path.endsWith('.jsonl'));
if (questionFiles.length === 0) throw new Error('Give the .sql.gz and .jsonl files as arguments.');

const tearDown = await setUp();
const loader = await createPrivateDatabase();
const databases = new Map<string, TestDatabase>();
try {
  for (const path of paths.filter((path) => path.endsWith('.sql.gz'))) {
    await loader.connection.query(gunzipSync(readFileSync(path)).toString());
  }
  for (const [name, policy] of Object.entries(policies)) {
    for (const path of questionFiles) await measure(path, name, policy);
  }
} finally {
  for (const database of databases.values()) await database.drop();
  await loader.drop();
  await tearDown();
}

async function measure(path: string, policyName: string, policy: object): Promise<void> {
  const counts = { 'same rows': 0, 'same once ties are broken': 0, missed: 0 };
  const times: number[] = [];
  for (const line of readFileSync(path, 'utf8').trim().split('\n')) {
    const question: Question = JSON.parse(line);
    const database = await open(question.db);
    const access = database.getAccess(
      Object.fromEntries(database.tableNames.map((name) => [name, policy])),
    );
    const guarded = async (sql: string): Promise<Rows> => {
      const start = performance.now();
      const { text } = await guardQuery({ sql, ...access });
      times.push(performance.now() - start);
      return database.confined(text);
    };
    for (const sql of [question.sql, ...(question.alt_sql ?? [])]) {
      const expected = await database.direct(sql).catch(() => undefined);
      if (!expected) continue;
      const verdict = await compare(sql, expected, database, guarded).catch((error): Verdict => {
        console.log(`  ${question.id}: ${error.message}\n    ${sql}`);
        return 'missed';
      });
      counts[verdict]++;
    }
  }
  const accepted = Object.values(counts).reduce((sum, count) => sum + count);
  const share = 1 - counts.missed / accepted;
  const [median, high] = [0.5, 0.99].map((rank) => quantile(times, rank).toFixed(3));
  console.log(
    `${basename(path)}, ${policyName}: ${(share * 100).toFixed(2)}% of ${accepted}`,
    JSON.stringify(counts),
    `guard: median ${median} ms, p99 ${high} ms`,
  );
  if (!(share >= requiredShare)) process.exitCode = 1;
}

async function compare(
  sql: string,
  expected: Rows,
  database: TestDatabase,
  guarded: (sql: string) => Promise<Rows>,
): Promise<Verdict> {
  if (isDeepStrictEqual(await guarded(sql), expected)) return 'same rows';
  const ordered = withTotalOrder(sql, expected.columns.length);
  const [direct, confined] = [await database.direct(ordered), await guarded(ordered)];
  if (isDeepStrictEqual(direct, confined)) return 'same once ties are broken';
  throw new Error(`${JSON.stringify(confined)} instead of ${JSON.stringify(direct)}`.slice(0, 400));
}

/** Adds every output to the end of the outer ORDER BY, so that only one answer is right. */
function withTotalOrder(sql: string, width: number): string {
  const tokens = tokenize(sql, 'mysql').filter(({ key }) => key !== ';');
  let depth = 0;
  const outerKeys = tokens.map(({ key }) => {
    depth += Number(key === '(') - Number(key === ')');
    return depth === 0 ? key : '';
  });
  const limit = outerKeys.includes('limit') ? outerKeys.lastIndexOf('limit') : tokens.length;
  return [
    render(tokens, { start: 0, end: limit }),
    outerKeys.includes('order') ? ',' : 'ORDER BY',
    Array.from({ length: width }, (_, index) => index + 1).join(', '),
    render(tokens, { start: limit, end: tokens.length }),
  ].join(' ');
}

async function open(db: string): Promise<TestDatabase> {
  const name = db.toLowerCase();
  const known = databases.get(name);
  if (known) return known;
  const url = urlOfDatabase(loader.url, name);
  const database = await createTestDatabase(
    () => connectToMysql({ url, name, drop: async () => {} }),
    () => [frozenClock],
  );
  await database.confined(frozenClock);
  databases.set(name, database);
  return database;
}
