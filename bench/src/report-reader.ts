// Asks bench/chinook's questions of an agent with no model, and compares the rows with plain SQL's.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { readDocuments } from '@tallybus/cli/files/read-documents';
import { sendDocuments } from '@tallybus/cli/files/send-documents';
import { startTestStack } from '@tallybus/cli/test-stack';
import { packagePath } from '@tallybus/runtime/package-path';
import setUp from '@tallybus/testing/global-set-up';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { parse } from 'yaml';

const [dump] = process.argv.slice(2);
if (!dump) throw new Error("Give the path of Chinook's MySQL script, compressed with gzip.");

const saleView = `CREATE VIEW sale AS
  SELECT l.Quantity, l.UnitPrice, l.Quantity * l.UnitPrice AS amount, i.*, t.MediaTypeId,
    t.Name AS track, a.Title AS album, r.Name AS artist, g.Name AS genre
  FROM InvoiceLine l JOIN Invoice i USING (InvoiceId) JOIN Track t USING (TrackId)
  JOIN Album a USING (AlbumId) JOIN Artist r USING (ArtistId) JOIN Genre g USING (GenreId)`;

/** The order of columns is the reader's to choose. Numbers count to four places. */
function comparable(rows: unknown[][], ordered: boolean): string {
  const shown = (cell: unknown): string =>
    /^-?[\d.]+$/.test(String(cell)) ? Number(cell).toFixed(4) : String(cell);
  const lines = rows.map((row) => row.map(shown).sort().join('|'));
  return (ordered ? lines : lines.sort()).join('\n');
}

const tearDown = await setUp();
const [stack, database] = await Promise.all([startTestStack(), createPrivateDatabase()]);
const { client } = stack;
const script = gunzipSync(readFileSync(dump)).toString();
await database.connection.query(script.slice(script.indexOf('CREATE TABLE')));
await database.connection.query(saleView);
const { username, password } = await database.createReader();
const documents = readDocuments([packagePath('bench/chinook/report.yaml')], {
  CHINOOK_URL: `mysql://${new URL(database.url).host}/${database.name}`,
  CHINOOK_USERNAME: username,
  CHINOOK_PASSWORD: password,
});
const agentId = (await sendDocuments(client, documents)).outcomes.at(-1)?.id;

const questions: Record<string, string | null> = parse(
  readFileSync(packagePath('bench/chinook/questions.yaml'), 'utf8'),
);
const counts = { right: 0, ambiguous: 0, declined: 0, wrong: 0 };

async function judge(
  rows: unknown[][] | undefined,
  sql: string | null,
): Promise<keyof typeof counts> {
  if (!rows) return sql ? 'declined' : 'ambiguous';
  if (!sql) return 'wrong';
  const [expected] = await database.connection.query({ sql, rowsAsArray: true });
  const ordered = sql.includes('ORDER BY');
  return comparable(rows, ordered) === comparable(expected as unknown[][], ordered)
    ? 'right'
    : 'wrong';
}

const times: number[] = [];
for (const [content, sql] of Object.entries(questions)) {
  const sessionId = await client.createSession();
  const startedAt = performance.now();
  const { events, finished } = await (await client.ask({ content, sessionId, agentId })).collect();
  times.push(performance.now() - startedAt);
  const rows = events.find((event) => event.type === 'table')?.result.rows;
  const verdict = await judge(rows, sql);
  counts[verdict]++;
  if (verdict !== 'right')
    console.log(`${verdict}: ${content}\n  ${finished.content.split('\n')[0]}`);
}
const median = times.sort((one, other) => one - other)[times.length >> 1] ?? 0;
console.log(counts, `median ${median.toFixed(0)} ms a question`);
process.exitCode = counts.declined + counts.wrong === 0 ? 0 : 1;

await Promise.all([stack.stop(), database.drop()]);
await tearDown();
