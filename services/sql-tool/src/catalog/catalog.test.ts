import { estimateTokens } from '@tallybus/runtime/token-estimate';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Connector } from '../drivers/connector.ts';
import { inspect, readCatalog } from '../drivers/inspect.ts';
import { type TestDatabase, testServers } from '../test-databases.ts';
import { TestTool } from '../test-tool.ts';

const budget = 400;
const tool = await TestTool.start({ TALLYBUS_SCHEMA_TOKENS: String(budget) });
afterAll(() => tool.stop());

const others = Array.from({ length: 495 }, (_, n) => `log_${n}`);
const allowedTables = [...others, 'students', 'courses', 'x17', 'sbcustomer', 't_9'];

for (const { kind, available, create } of testServers) {
  describe.skipIf(!available)(kind, () => {
    let database: TestDatabase;

    async function queriesToRead(): Promise<number> {
      const { env, store } = tool.platform;
      const { url, username, password } = database.reader;
      const limits = { timezone: 'UTC', timeoutSeconds: 60, maxRows: 1, trusted: true };
      const source = { url, username, sealedPassword: store.secrets.seal(password), ...limits };
      let queries = 0;
      await inspect(new Connector(source, { env, secrets: store.secrets }), (inspection) =>
        readCatalog({
          ...inspection,
          select(text) {
            queries += 1;
            return inspection.select(text);
          },
        }),
      );
      return queries;
    }

    let queriesForFew: number;
    beforeAll(async () => {
      database = await create();
      await database.run(`
        CREATE TABLE students (id INT PRIMARY KEY, surname TEXT);
        CREATE TABLE courses (id INT PRIMARY KEY, title TEXT);
        CREATE TABLE x17 (p INT, q INT,
          FOREIGN KEY (p) REFERENCES students (id), FOREIGN KEY (q) REFERENCES courses (id));
        CREATE TABLE sbcustomer (sbcustid INT);
        CREATE TABLE t_9 (订单金额 INT)`);
      queriesForFew = await queriesToRead();
      const engine = kind === 'mysql' ? 'ENGINE = MEMORY' : '';
      await database.run(
        others.map((name) => `CREATE TABLE ${name} (id INT, note INT) ${engine}`).join(';'),
      );
    });
    afterAll(() => database.drop());

    test('500 tables are read with as many queries as 5', async () => {
      expect(await queriesToRead()).toBe(queriesForFew);
    });

    test('the prompt keeps to its budget, and holds what the question needs', async () => {
      const access = await tool.grant(database.reader, { allowedTables });
      for (const [question, line] of [
        ['Which students take which courses?', 'x17(p int ->students.id, q int ->courses.id)'],
        ['How many customers are there?', 'sbcustomer('],
        ['上个月的订单总金额', 't_9('],
      ]) {
        const schema = await tool.schema(access, question);
        expect(schema).toContain(line);
        expect(estimateTokens(schema)).toBeLessThanOrEqual(budget);
      }
    });

    test('a failure to read the catalogue is not kept', async () => {
      const { username } = database.reader;
      const [lock, unlock] =
        kind === 'mysql' ? ['ACCOUNT LOCK', 'ACCOUNT UNLOCK'] : ['NOLOGIN', 'LOGIN'];
      const access = await tool.grant(database.reader, { allowedTables: ['sbcustomer'] });
      await database.run(`ALTER USER ${username} ${lock}`);
      await expect(tool.schema(access)).rejects.toMatchObject({ code: 'source_unavailable' });
      await database.run(`ALTER USER ${username} ${unlock}`);
      expect(await tool.schema(access)).toBe('sbcustomer(sbcustid int)');
    });
  });
}
