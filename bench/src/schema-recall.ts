// How often the prompt holds every table that a question's gold SQL reads, with the tables of all
// the dumps in one source. Arguments: .sql.gz dumps and .jsonl question files.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { parseQuestions } from '@tallybus/cli/evaluation/questions';
import { guardQuery } from '@tallybus/sql/guard/guard';
import { TestTool } from '@tallybus/sql-tool/test-tool';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { prepareTestServers, startTestServer } from '@tallybus/testing/test-servers';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { RowDataPacket } from 'mysql2';

const files = process.argv.slice(2);
const questions = files
  .filter((file) => file.endsWith('.jsonl'))
  .flatMap((file) => parseQuestions(readFileSync(file, 'utf8')));

// Dumps drop databases, so they never go to a server that was named from outside.
await prepareTestServers();
const server = await startTestServer('database');
process.env.TALLYBUS_TEST_DATABASE_URL = server.url;
const merged = await createPrivateDatabase();
const { connection } = merged;
for (const dump of files.filter((file) => file.endsWith('.sql.gz'))) {
  await connection.query(gunzipSync(readFileSync(dump)).toString());
}
const [found] = await connection.query<RowDataPacket[]>(
  `SELECT table_schema AS db, table_name AS name FROM information_schema.tables
  WHERE table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys') ORDER BY 1, 2`,
);
const tables = found.map(({ db, name }) => ({ db, name, place: `${db}.${name}`, merged: '' }));
const tool = await TestTool.start({ TALLYBUS_SCHEMA_TOKENS: '1500' });
const login = { url: merged.url, ...(await merged.createReader()) };

async function tablesRead({ db, sql }: (typeof questions)[number]): Promise<typeof tables> {
  const own = tables.filter((table) => table.db === db?.toLowerCase());
  const columns = [{ name: 'any', type: 'int' }];
  const access = {
    tables: new Map(own.map(({ name }) => [name, { name, columns, hidesColumns: false }])),
    schema: db ?? '',
    foldsTableCase: true,
  };
  const guarded = await guardQuery({ sql, dialect: 'mariadb', ...access }).catch(() => undefined);
  return own.filter(({ name }) => guarded?.tables.includes(name));
}

async function measure(naming: string, nameOf: (table: (typeof tables)[number]) => string) {
  for (const table of tables) {
    table.merged = nameOf(table);
    const place = `${merged.name}.${table.merged}`;
    await connection.query('RENAME TABLE ?? TO ??', [table.place, place]);
    table.place = place;
  }
  const access = await tool.grant(login, { allowedTables: tables.map((table) => table.merged) });
  const rows = [];
  for (const withEvidence of [true, false]) {
    const halves = [0, 1].map(() => ({ asked: 0, held: 0 }));
    let maxTokens = 0;
    for (const gold of questions) {
      const needed = await tablesRead(gold);
      if (needed.length === 0) continue;
      const asked = [gold.question, withEvidence ? gold.evidence : ''].join('\n');
      const schema = await tool.schema(access, asked);
      const shown = schema.split('\n').map((line) => line.split(/[(:]/)[0]?.replaceAll('`', ''));
      // By the SQL, so that two wordings of one question fall on the same side.
      const half = halves[hash('sha1', gold.sql, 'buffer').readUInt8() % 2] as (typeof halves)[0];
      half.asked += 1;
      if (needed.every((table) => shown.includes(table.merged))) half.held += 1;
      maxTokens = Math.max(maxTokens, countTokens(schema));
    }
    const [tuning, heldOut] = halves.map(
      ({ asked, held }) => `${((100 * held) / asked).toFixed(1)}% of ${asked}`,
    );
    rows.push({ naming, withEvidence, tuning, heldOut, maxTokens });
  }
  return rows;
}

console.log(`${tables.length} tables, ${questions.length} questions`);
console.table([
  ...(await measure('own names, numbered if taken', (table) => {
    const earlier = tables.filter(({ name }) => name === table.name).indexOf(table);
    return earlier === 0 ? table.name : `${table.name}_${earlier + 1}`;
  })),
  ...(await measure('database_table', ({ db, name }) => `${db}_${name}`)),
]);

await tool.stop();
await connection.end();
await server.remove();
