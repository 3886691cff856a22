import { verifyAccessValuesOverBus } from '@tallybus/authorization/access-values';
import { readResult } from '@tallybus/authorization/results';
import { describeSource, executeSql } from '@tallybus/contracts/sql';
import { Store } from '@tallybus/store/store';
import { results } from '@tallybus/store/tables/results';
import { eq } from 'drizzle-orm';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { type TestDatabase, testServers } from '../../test-databases.ts';
import { TestTool } from '../../test-tool.ts';
import { splitIntoChunks } from './value-set.ts';

const tool = await TestTool.start();
const { bus, store, env } = tool.platform;
// As in the gateway and the supervisor, which have no connection to the source.
const remoteStore = new Store(env);
verifyAccessValuesOverBus(remoteStore.db, bus);
afterAll(() => Promise.all([remoteStore.close(), tool.stop()]));

const getTime = performance.now.bind(performance);
let clockOffsetMs = 0;
vi.spyOn(performance, 'now').mockImplementation(() => getTime() + clockOffsetMs);

/** Advances the caches' clock by less than the documented minute. */
async function expireCaches() {
  clockOffsetMs += 30_000;
  // lru-cache reads the clock at most once a millisecond.
  await new Promise((resolve) => setTimeout(resolve, 3));
}

async function isReadable(access, resultId) {
  await expireCaches();
  return readResult(remoteStore, access, resultId).then(
    () => true,
    (error) => (error.code === 'access_narrowed' ? false : Promise.reject(error)),
  );
}

const ownGrants = 'FROM grants g WHERE g.login = :user.name';
const allowFilters = [
  `region IN (SELECT region ${ownGrants})`,
  `region = ANY (SELECT region ${ownGrants}) AND amount > 0`,
  `EXISTS (SELECT 1 ${ownGrants} AND g.region = orders.region)`,
  `EXISTS (SELECT * ${ownGrants} AND (g.region = orders.region OR g.region = '*'))`,
  `NOT (NOT EXISTS (SELECT 1 ${ownGrants} AND orders.region LIKE g.region))`,
  `:user.name IN (SELECT login FROM grants WHERE grants.region = orders.region)`,
  `(SELECT COUNT(*) ${ownGrants} AND g.region = orders.region) > 0`,
  `region IN (WITH own AS (SELECT region ${ownGrants}) SELECT region FROM own)`,
  `(region, region) IN (SELECT region, region ${ownGrants})`,
  `id IN (SELECT o.id FROM orders o WHERE o.region IN (SELECT region ${ownGrants}))`,
  `EXISTS (SELECT 1 ${ownGrants} AND g.region = 'east') AND region = 'east'`,
];

for (const { kind, available, create } of testServers) {
  describe.skipIf(!available)(kind, () => {
    let database: TestDatabase;
    const addGrant = (login, region) =>
      database.run(`INSERT INTO grants VALUES ('${login}', '${region}')`);
    const deleteGrant = (login, region) =>
      database.run(`DELETE FROM grants WHERE login = '${login}' AND region = '${region}'`);
    const runQuery = async (access, sql = 'SELECT SUM(amount) FROM orders') =>
      (await tool.query(access, sql)).id;

    async function createUser(rowFilter, regions = ['east']) {
      const login = crypto.randomUUID();
      for (const region of regions) await addGrant(login, region);
      const policies = [{ table: 'orders', rowFilter, hiddenColumns: [], exemptRoles: ['cfo'] }];
      const source = { allowedTables: ['orders', 'order_lines', 'products'], policies };
      return { login, access: await tool.grant(database.reader, source, { userName: login }) };
    }

    beforeAll(async () => {
      database = await create();
      await database.run(`
        CREATE TABLE grants (login VARCHAR(40), region VARCHAR(10));
        CREATE TABLE products (id INT PRIMARY KEY);
        CREATE TABLE orders (id INT PRIMARY KEY, region VARCHAR(10), amount INT);
        INSERT INTO orders VALUES (1, 'east', 1), (2, 'east', 2), (3, 'west', 4), (4, 'west', 8);
        CREATE TABLE order_lines (order_id INT, price INT, FOREIGN KEY (order_id) REFERENCES orders (id));
        INSERT INTO order_lines VALUES (1, 10), (3, 30);
        CREATE TABLE digits (n INT);
        INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
        CREATE TABLE permitted_ids (id INT)`);
    });
    afterAll(() => database.drop());

    test.each(allowFilters)('only a revoked grant withholds a result: %s', async (filter) => {
      const { login, access } = await createUser(filter);
      await addGrant(`x${login}`, 'north');
      const resultId = await runQuery(access);
      await addGrant(login, 'west');
      await deleteGrant(`x${login}`, 'north');
      expect(await isReadable(access, resultId)).toBe(true);
      await deleteGrant(login, 'east');
      expect(await isReadable(access, resultId)).toBe(false);
      expect(await isReadable(access, await runQuery(access))).toBe(true);
      await addGrant(login, 'east');
      expect(await isReadable(access, resultId)).toBe(true);
    });

    test.each([
      `region NOT IN (SELECT region ${ownGrants})`,
      `NOT EXISTS (SELECT 1 ${ownGrants} AND g.region = orders.region)`,
      `region <> ALL (SELECT region ${ownGrants})`,
    ])('only an added denial withholds a result: %s', async (filter) => {
      const { login, access } = await createUser(filter);
      const resultId = await runQuery(access);
      await deleteGrant(login, 'east');
      expect(await isReadable(access, resultId)).toBe(true);
      await addGrant(login, 'west');
      expect(await isReadable(access, resultId)).toBe(false);
    });

    test('a changed scalar value withholds a result', async () => {
      const { login, access } = await createUser(`region = (SELECT region ${ownGrants})`);
      const resultId = await runQuery(access);
      expect(await isReadable(access, resultId)).toBe(true);
      await database.run(`UPDATE grants SET region = 'west' WHERE login = '${login}'`);
      expect(await isReadable(access, resultId)).toBe(false);
    });

    test('a grant added just before a query is in its snapshot', async () => {
      const { login, access } = await createUser(allowFilters[0]);
      const earlierId = await runQuery(access);
      await addGrant(login, 'west');
      const laterId = await runQuery(access);
      await deleteGrant(login, 'west');
      expect(await isReadable(access, earlierId)).toBe(true);
      expect(await isReadable(access, laterId)).toBe(false);
    });

    test('a revoked grant reaches an inheriting table, but no other table or exempt user', async () => {
      const { login, access } = await createUser(allowFilters[2]);
      const inheritedId = await runQuery(access, 'SELECT price FROM order_lines');
      const unrelatedId = await runQuery(access, 'SELECT id FROM products');
      await addGrant(login, 'west');
      expect(await isReadable(access, inheritedId)).toBe(true);
      await deleteGrant(login, 'east');
      expect(await isReadable(access, inheritedId)).toBe(false);
      expect(await isReadable(access, unrelatedId)).toBe(true);
      await tool.editUser(access, { roles: ['cfo'] });
      expect(await isReadable(access, inheritedId)).toBe(true);
    });

    test('a reassigned parent row, or a grant that a view joins, is a revocation', async () => {
      const login = crypto.randomUUID();
      await database.run(`
        CREATE TABLE territories (id INT PRIMARY KEY, login VARCHAR(40));
        CREATE TABLE visits (territory_id INT);
        INSERT INTO territories VALUES (1, '${login}'); INSERT INTO visits VALUES (1);
        CREATE VIEW granted_totals AS SELECT g.login, o.region, SUM(o.amount) AS amount
          FROM orders o JOIN grants g ON g.region = o.region GROUP BY g.login, o.region;
        CREATE VIEW granted_numbers AS SELECT g.login, a.n + 10 * b.n + 100 * c.n + 1000 * d.n + 10000 * e.n AS id
          FROM digits a, digits b, digits c, digits d, digits e, grants g WHERE e.n < 2 AND g.region = 'east'`);
      await addGrant(login, 'east');
      const filter = { rowFilter: 'login = :user.name', hiddenColumns: [], exemptRoles: [] };
      const policies = ['territories', 'granted_totals', 'granted_numbers'].map((table) => ({
        table,
        ...filter,
      }));
      const allowedTables = ['visits', 'granted_totals', 'granted_numbers'];
      const access = await tool.grant(
        database.owner,
        { allowedTables, policies },
        { userName: login },
      );
      const ids = await Promise.all(
        allowedTables.map((table) => runQuery(access, `SELECT COUNT(*) FROM ${table}`)),
      );
      const listReadable = () => Promise.all(ids.map((id) => isReadable(access, id)));
      await addGrant(login, 'west');
      await database.run(`INSERT INTO territories VALUES (2, '${login}'), (3, 'other');
        INSERT INTO visits VALUES (2); INSERT INTO orders VALUES (5, 'east', 16)`);
      expect(await listReadable()).toEqual([true, true, true]);
      await database.run("UPDATE territories SET login = 'other' WHERE id = 1");
      expect(await listReadable()).toEqual([false, true, true]);
      await deleteGrant(login, 'east');
      expect(await listReadable()).toEqual([false, false, false]);
    });

    test('a revoked grant is removed from the sample values', async () => {
      const { login, access } = await createUser(allowFilters[0], ['east', 'west']);
      await expect.poll(() => tool.schema(access)).toContain(`['east','west']`);
      const { stamps } = await bus.request(describeSource, { access, question: '' });
      expect(stamps.find(({ table }) => table === 'orders')?.accessValues).toHaveLength(1);
      await deleteGrant(login, 'west');
      await expireCaches();
      expect(await tool.schema(access)).not.toContain('west');
      await expect.poll(() => tool.schema(access)).toContain(`['east']`);
    });

    test('an unreadable access table withholds results until it is readable again', async () => {
      const { access } = await createUser(allowFilters[0]);
      const resultId = await runQuery(access);
      await database.run('ALTER TABLE grants RENAME TO renamed_grants');
      const wasReadable = await isReadable(access, resultId);
      await database.run('ALTER TABLE renamed_grants RENAME TO grants');
      expect(wasReadable).toBe(false);
      expect(await isReadable(access, resultId)).toBe(true);
    });

    test('a source that refuses the connection withholds results until it accepts it', async () => {
      const { access } = await createUser(allowFilters[0]);
      const resultId = await runQuery(access);
      await tool.editSource(access, { username: 'unknown_account' });
      expect(await isReadable(access, resultId)).toBe(false);
      await tool.editSource(access, { username: database.reader.username });
      expect(await isReadable(access, resultId)).toBe(true);
    });

    test('a snapshot without access values is withheld only under a filter with a subquery', async () => {
      for (const [filter, expected] of [
        [allowFilters[0], false],
        ["region = 'east'", true],
      ]) {
        const { access } = await createUser(filter);
        const { result, stamps } = await bus.request(executeSql, {
          access,
          sql: 'SELECT id FROM orders',
        });
        const released = stamps.map(({ dataSourceId, table, fingerprint }) => ({
          dataSourceId,
          table,
          fingerprint,
        }));
        await store.db.update(results).set({ stamps: released }).where(eq(results.id, result.id));
        expect(await isReadable(access, result.id)).toBe(expected);
      }
    });

    test('a snapshot of 10,000 grants is small, and detects one revocation', async () => {
      await database.run(`INSERT INTO permitted_ids SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n
        FROM digits a, digits b, digits c, digits d`);
      const { access } = await createUser('id IN (SELECT id FROM permitted_ids)');
      const { result, stamps } = await bus.request(executeSql, {
        access,
        sql: 'SELECT id FROM orders',
      });
      expect(JSON.stringify(stamps).length).toBeLessThan(1000);
      await database.run('INSERT INTO permitted_ids VALUES (-5), (10001)');
      expect(await isReadable(access, result.id)).toBe(true);
      await database.run('DELETE FROM permitted_ids WHERE id = 7777');
      expect(await isReadable(access, result.id)).toBe(false);
    });

    test('a set that is too large to store is compared by checksum', async () => {
      const { login, access } = await createUser(
        `id IN (SELECT p.id + 20000 * d.n FROM permitted_ids p, digits d
          UNION ALL SELECT -10 - p.id - 20000 * d.n FROM permitted_ids p, digits d
          UNION ALL SELECT 900000 + p.id + 20000 * d.n FROM permitted_ids p, digits d
          WHERE EXISTS (SELECT 1 ${ownGrants}) OR p.id > 0)`,
      );
      const { result, stamps } = await bus.request(executeSql, {
        access,
        sql: 'SELECT id FROM orders',
      });
      expect(stamps[0]?.accessValues).toMatchObject([{ chunks: [], checksum: expect.any(String) }]);
      expect(await isReadable(access, result.id)).toBe(true);
      await deleteGrant(login, 'east');
      expect(await isReadable(access, result.id)).toBe(false);
    });
  });
}

test('chunks hold each value once, whatever the order of the rows', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(fc.string(), { maxLength: 3000, size: 'max' }),
      async (values) => {
        const chunks = splitIntoChunks(values);
        expect([...chunks.values()].flat().sort()).toEqual(values.toSorted());
        expect([...splitIntoChunks(values.toReversed()).keys()]).toEqual([...chunks.keys()]);
      },
    ),
    { seed: 1, numRuns: 10 },
  );
});
