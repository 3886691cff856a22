import { readResult } from '@tallybus/authorization/results';
import type { DataAccess } from '@tallybus/contracts/data-access';
import { describeSource } from '@tallybus/contracts/sql';
import { testSource } from '@tallybus/contracts/sql-admin';
import { examples } from '@tallybus/store/tables/examples';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type TestDatabase, testServers } from '../test-databases.ts';
import { TestTool } from '../test-tool.ts';

const tool = await TestTool.start();
const { bus, store } = tool.platform;
afterAll(() => tool.stop());

const allowedTables = ['customer', 'invoice', 'genre', 'account'];
const policies = [
  { table: 'customer', rowFilter: 'rep = 3', hiddenColumns: [], exemptRoles: ['cfo'] },
];
const countCustomers = 'SELECT COUNT(*) FROM customer';
const sumInvoices = 'SELECT SUM(total) FROM invoice';

for (const { kind, available, create } of testServers) {
  describe.skipIf(!available)(kind, () => {
    let database: TestDatabase;

    beforeAll(async () => {
      database = await create();
      await database.run(`
        CREATE TABLE customer (id INT PRIMARY KEY, rep INT, name TEXT, phone TEXT, tier TEXT);
        INSERT INTO customer VALUES (1, 3, 'Ann', '1', 'gold'), (2, 3, 'Bob', '2', 'gold'),
          (4, 4, 'Zorblat', '555-0101', 'tin');
        CREATE TABLE genre (id INT PRIMARY KEY, name TEXT);
        CREATE TABLE invoice (id INT PRIMARY KEY, buyer INT, genre_id INT, total DECIMAL(9,2), status INT,
          issued DATE, FOREIGN KEY (buyer) REFERENCES customer (id), FOREIGN KEY (genre_id) REFERENCES genre (id));
        CREATE TABLE account (id INT, password TEXT, api_key TEXT, street TEXT, note TEXT, plan TEXT);
        INSERT INTO account VALUES (1, 'hash1', 'key1', 'Elm', 'ann@example.com', 'free'),
          (2, 'hash1', 'key1', 'Elm', 'ann@example.com', 'free')`);
    });
    afterAll(() => database.drop());

    describe('verified examples', () => {
      let filteredUser: DataAccess;
      let exemptUser: DataAccess;
      beforeAll(async () => {
        filteredUser = await tool.grant(database.reader, { allowedTables, policies });
        exemptUser = await tool.asNewUser(filteredUser, { roles: ['cfo'] });
      });

      /** Whether the filtered and the exempt user get the example when they ask its own question. */
      async function getVisibility(question, sql) {
        await store.db.delete(examples);
        await store.db.insert(examples).values({ ...filteredUser, question, sql });
        await tool.editSource(filteredUser, { allowedTables });
        await expect.poll(() => tool.schema(filteredUser), { interval: 5 }).toContain(`'gold'`);
        const isShown = async (access) =>
          (await bus.request(describeSource, { access, question })).examples.length === 1;
        return [await isShown(filteredUser), await isShown(exemptUser)];
      }

      test.each([
        ['Revenue of Zorblat', sumInvoices],
        ['佐布拉的销售额', sumInvoices],
        ['Customers with phone 555-0101', countCustomers],
        ['Revenue was 52,000', sumInvoices],
        ['Count customers', `${countCustomers} WHERE phone = '555-0101'`],
        ['Count customers', `${countCustomers} WHERE tier = 'tin'`],
        ['Count customers', `${countCustomers} WHERE id IN (4)`],
        ['Count customers', `${countCustomers} WHERE rep = 4`],
        ['Count customers', `${countCustomers} -- except Zorblat`],
        ['Count customers', `/* 555-0101 */ ${countCustomers};`],
        ['Count customers', 'SELECT COUNT(*) AS zorblat_count FROM customer'],
        ['Total revenue', `${sumInvoices} WHERE buyer = 4`],
        ['Total revenue', `${sumInvoices} WHERE total > 8123.45`],
        ['Total revenue', `${sumInvoices} WHERE total = 52000`],
        ['Total revenue', `${sumInvoices} WHERE issued = '2026-03-17'`],
        ['Genres that Zorblat likes', 'SELECT name FROM genre'],
      ])('withheld from a filtered user: %s; %s', async (question, sql) => {
        expect(await getVisibility(question, sql)).toEqual([false, true]);
      });

      test.each([
        ['How many gold customers are there?', `${countCustomers} WHERE tier = 'gold'`],
        [
          'Top 10 buyers by revenue',
          'SELECT buyer, ROUND(SUM(total) / 100, 2) AS revenue FROM invoice GROUP BY 1 ORDER BY 2 DESC LIMIT 10',
        ],
        [
          'Paid revenue in 2026',
          `${sumInvoices} WHERE status = 2 /* paid */ AND issued >= '2026-01-01'`,
        ],
        ['Revenue of genre 1 over 1,000', `${sumInvoices} WHERE genre_id = 1 AND total > 1000`],
        ['每个客户的销售额是多少', 'SELECT buyer, SUM(total) FROM invoice GROUP BY buyer'],
        ['The id of Bossa Nova', `SELECT id FROM genre WHERE name = 'Bossa Nova'`],
      ])('shown to a filtered user: %s; %s', async (question, sql) => {
        expect(await getVisibility(question, sql)).toEqual([true, true]);
      });
    });

    test('a credential column is hidden unless it is allowed, and so are its results', async () => {
      const access = await tool.grant(database.reader, { allowedTables });
      const { columns } = await tool.query(access, 'SELECT * FROM account');
      expect(columns.map(({ name }) => name)).toEqual(['id', 'street', 'note', 'plan']);
      expect(await tool.schema(access)).not.toMatch(/password|api_key/);
      const sql = `SELECT password FROM account WHERE password LIKE 'h%' LIMIT 1`;
      await expect(tool.query(access, sql)).rejects.toMatchObject({ code: 'sql_failed' });

      await tool.editSource(access, { allowedCredentialColumns: ['Account.PASSWORD'] });
      const result = await tool.query(access, sql);
      expect(result.rows).toEqual([['hash1']]);
      expect(await tool.schema(access)).not.toContain('api_key');
      await tool.editSource(access, { allowedCredentialColumns: [] });
      await expect(readResult(store, access, result.id)).rejects.toMatchObject({
        code: 'access_narrowed',
      });
    });

    test('contact details and allowed credentials are not sampled', async () => {
      const allowedCredentialColumns = ['account.password'];
      const access = await tool.grant(database.reader, { allowedTables, allowedCredentialColumns });
      await expect.poll(() => tool.schema(access)).toContain(`plan text ['free']`);
      expect(await tool.schema(access)).not.toMatch(/hash1|Elm|example\.com/);
    });

    test("a source's test lists the hidden credential columns", async () => {
      const { url, username, password } = database.reader;
      const connection = { url, username, sealedPassword: store.secrets.seal(password) };
      const source = {
        ...connection,
        timezone: 'UTC',
        trusted: true,
        allowedTables,
        allowedCredentialColumns: ['account.api_key'],
      };
      expect((await bus.request(testSource, { source })).hiddenCredentialColumns).toEqual([
        'account.password',
      ]);
    });
  });
}
