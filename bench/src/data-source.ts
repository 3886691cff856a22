// Times the catalogue, export and cancelling through the API, with every service in this process.
import { setTimeout as sleep } from 'node:timers/promises';
import { startTestStack } from '@tallybus/cli/test-stack';
import setUp from '@tallybus/testing/global-set-up';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { RowDataPacket } from 'mysql2';

const tearDown = await setUp();
const model = await startScriptedModel();
const stack = await startTestStack({ TALLYBUS_MODEL: 'scripted', TALLYBUS_MODEL_URL: model.url });
const { client } = stack;
const database = await createPrivateDatabase();
const { connection } = database;
const login = await database.createReader();
const url = Object.assign(new URL(database.url), { username: '', password: '' }).href;
const demo = await client.call<{ modelId: string }>('GET', `/agent/agent/${stack.demoAgentId}`);

async function addAgent(allowedTables: string[]) {
  const name = crypto.randomUUID();
  const source = { name, url, ...login, allowedTables };
  const dataSourceId = await client.call<string>('POST', '/agent/datasource', source);
  const agent = { agentName: name, modelId: demo.modelId, dataSourceId };
  const agentId = await client.call<string>('POST', '/agent/agent', agent);
  const ask = async (content: string) =>
    client.ask({ content, agentId, sessionId: await client.createSession() });
  return { dataSourceId, ask };
}

async function timed(work: () => Promise<unknown>): Promise<string> {
  const [startedAt, before] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(before);
  const cpu = ((user + system) / 1000).toFixed(0);
  return `${(performance.now() - startedAt).toFixed(0)} ms (CPU ${cpu} ms)`;
}

const areas = 'sales stock ledger people fleet claims orders billing support survey'.split(' ');
const things = 'item batch region account route vendor shift ticket rate plan'.split(' ');
const names: string[] = [];
model.script(() => ({ text: 'Noted.' }));
for (const size of [200, 2000]) {
  for (let n = names.length; n < size; n++) {
    const own = things.map((thing, at) => `${thing}_${areas[(n + at) % 10]} VARCHAR(20)`);
    const parent = n % 10 ? `, FOREIGN KEY (parent_id) REFERENCES ${names.at(-1)} (id)` : '';
    names.push(`${areas[n % 10]}_${things[Math.floor(n / 10) % 10]}_${n}`);
    await connection.query(
      `CREATE TABLE ${names[n]} (id INT PRIMARY KEY, parent_id INT, ${own}${parent})`,
    );
  }
  const { ask } = await addAgent(names);
  const answer = async () => (await ask('Which vendor has the most support tickets?')).collect();
  const cold = await timed(answer);
  await sleep(1000);
  const warm = await timed(answer);
  const tokens = countTokens(
    JSON.stringify([model.requests.at(-1)?.messages, model.requests.at(-1)?.tools]),
  );
  console.log(`${size} tables: first answer ${cold}, next ${warm}, prompt ${tokens} tokens`);
}

await connection.query(`CREATE TABLE digits (d INT); INSERT INTO digits VALUES (0),(1),(2),(3),(4),(5),(6),(7),(8),(9);
  CREATE TABLE sales (id BIGINT AUTO_INCREMENT PRIMARY KEY, amount DECIMAL(12,2), region VARCHAR(9), paid_at DATETIME, note VARCHAR(40));
  INSERT INTO sales (amount, region, paid_at, note)
  SELECT RAND() * 9999, '华东', NOW() - INTERVAL RAND() * 1e7 SECOND, MD5(RAND())
  FROM digits a, digits b, digits c, digits d, digits e, digits f`);
const { dataSourceId, ask } = await addAgent(['sales']);
for (const rows of [100_000, 1_000_000]) {
  const sql = `SELECT * FROM sales LIMIT ${rows}`;
  const { id } = await client.call<{ id: string }>(
    'POST',
    `/agent/datasource/${dataSourceId}/query`,
    { sql },
  );
  for (const format of ['csv', 'xlsx']) {
    const before = process.memoryUsage.rss();
    let [bytes, peak] = [0, before];
    const time = await timed(async () => {
      const { body } = await client.request('GET', `/agent/result/${id}/export?format=${format}`);
      for await (const chunk of body ?? []) {
        bytes += chunk.length;
        peak = Math.max(peak, process.memoryUsage.rss());
      }
    });
    const [file, growth] = [bytes, peak - before].map((count) => (count / 2 ** 20).toFixed(0));
    console.log(`${rows} rows as ${format}: ${time}, ${file} MB, memory +${growth} MB`);
  }
}

async function untilRunning(count: number): Promise<void> {
  const list = 'SELECT 1 FROM information_schema.processlist WHERE user = ? AND info LIKE ?';
  const running = () => connection.query<RowDataPacket[]>(list, [login.username, '%endless%']);
  while ((await running())[0].length !== count) await sleep(2);
}
const sql = 'SELECT SUM(a.amount * b.amount) AS endless FROM sales a, sales b';
model.script([{ toolCalls: [{ name: 'SqlAgent', arguments: { sql } }] }]);
const { runId } = await ask('Multiply everything');
await untilRunning(1);
client.cancel(runId);
console.log(`Cancel, until the query has left the server: ${await timed(() => untilRunning(0))}`);

await Promise.all([stack.stop(), model.stop()]);
await database.drop();
await tearDown();
