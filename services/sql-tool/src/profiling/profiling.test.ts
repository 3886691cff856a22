import { describeSource, describeTable } from '@tallybus/contracts/sql';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type TestDatabase, testServers } from '../test-databases.ts';
import { TestTool } from '../test-tool.ts';

const tool = await TestTool.start();
const { bus } = tool.platform;
afterAll(() => tool.stop());

const pollOptions = { timeout: 20_000, interval: 10 };
const describeFor = (access, question = '') => bus.request(describeSource, { access, question });
const findValues = async (access, question) =>
  (await describeFor(access, question)).valueMatches.map(({ value }) => value);

async function waitForProfiles(access) {
  await expect
    .poll(
      async () => (await tool.schema(access)).split('\n').every((it) => / rows$/.test(it)),
      pollOptions,
    )
    .toBe(true);
}

for (const { kind, available, create } of testServers) {
  describe.skipIf(!available)(kind, () => {
    let database: TestDatabase;

    beforeAll(async () => {
      database = await create();
      // The last row is past the sample, and has the only status 3, the latest date and a new name.
      const rows = Array.from({ length: 6000 }, (_, id) =>
        id === 5999
          ? `(${id}, 3, 'FR', 'Quillon Logistics', 250000, '2006-03-08', '2006-03-09')`
          : `(${id}, ${1 + (id % 2)}, 'DE', 'Buyer ${id}', ${100 + id}, '2004-01-02', NULL)`,
      );
      await database.run(`
        CREATE TABLE sale (id INT PRIMARY KEY, status INT, country VARCHAR(2), buyer VARCHAR(40),
          total INT, placed DATE, deleted_at DATE);
        INSERT INTO sale VALUES ${rows};
        CREATE TABLE stage (id INT PRIMARY KEY, label TEXT);
        INSERT INTO stage VALUES (1, 'Open'), (2, 'Closed');
        CREATE TABLE vendor (id INT PRIMARY KEY, name TEXT, owner INT, email TEXT, note TEXT, line BIGINT);
        INSERT INTO vendor VALUES (1, 'Bolt ', 1, 'orwell', 'call 555 010 7788', 13812345678),
          (2, 'O''Hara Tools', 1, 'orwell', 'wexford', 13812345678), (3, 'ZENITH', 2, 'orwell', NULL, NULL)`);
    });
    afterAll(() => database.drop());

    test('a profile gives codes, ranges and row counts of the whole table', async () => {
      const access = await tool.grant(database.reader, { allowedTables: ['sale', 'stage'] });
      expect((await describeFor(access)).legend).toEqual([]);
      await waitForProfiles(access);
      const { schema, legend } = await describeFor(access);
      expect(schema.split('\n')).toEqual([
        "sale(id int PK, status int [1,2,3], country text ['DE','FR'], buyer text ['Buyer 0','Buyer 1',…], total int [100..250000], placed date [2004-01-02..2006-03-08], deleted_at date [2006-03-09..2006-03-09] 99% NULL) ~6K rows",
        "stage(id int PK, label text [1='Open',2='Closed']) ~2 rows",
      ]);
      expect(legend.join()).toMatch(/soft-deleted.*cents/);
      await expect
        .poll(() => findValues(access, 'sales to quilon logistics'), pollOptions)
        .toEqual(['Quillon Logistics']);
    });

    test('contact details are neither profiled nor indexed, and sampleValues turns all off', async () => {
      const access = await tool.grant(database.reader, { allowedTables: ['vendor'] });
      await waitForProfiles(access);
      const schema = await tool.schema(access);
      expect(schema).toContain("name text ['Bolt ','O''Hara Tools','ZENITH'] padded");
      expect(schema).not.toMatch(/orwell|555|wexford|13812345678/);
      expect(await findValues(access, 'Orwell, Wexford and ohara tools')).toEqual(["O'Hara Tools"]);
      await tool.editSource(access, { sampleValues: false });
      expect(await describeFor(access, 'ohara tools')).toMatchObject({
        schema: expect.not.stringMatching(/\[|rows/),
        valueMatches: [],
        stamps: [],
      });
    });

    test('an indexed value is dropped once its row no longer passes the filter', async () => {
      const policies = [
        { table: 'vendor', rowFilter: 'owner = 2', hiddenColumns: [], exemptRoles: [] },
      ];
      const access = await tool.grant(database.reader, { allowedTables: ['vendor'], policies });
      await expect.poll(() => findValues(access, 'zenit'), pollOptions).toEqual(['ZENITH']);
      expect((await describeFor(access, 'zenit')).stamps).toMatchObject([{ table: 'vendor' }]);
      await database.run('UPDATE vendor SET owner = 3 WHERE id = 3');
      expect(await findValues(access, 'zenit')).toEqual([]);
    });

    test('profiles and matches equal those of a copy with only the permitted data', {
      timeout: 120_000,
    }, async () => {
      const names = ['Marlow', 'MARLOW', 'Marlowe', 'Harlow Mills', 'Zoë Quinn ', '华信科技'];
      const name = fc.constantFrom(...names);
      const parent = fc.tuple(fc.nat(2), name, name, fc.nat(999));
      const child = fc.tuple(fc.nat(5), name, fc.integer({ min: 1990, max: 2020 }));
      const scenario = fc.tuple(
        fc.array(parent, { minLength: 6, maxLength: 6 }),
        fc.array(child, { minLength: 4, maxLength: 12 }),
      );
      const question = `Who is ${names.join(', or ')}?`;
      const policies = [
        {
          table: 'parent',
          rowFilter: 'owner = :user.owner',
          hiddenColumns: ['alias', 'score'],
          exemptRoles: ['cfo'],
        },
      ];
      const allowedTables = ['parent', 'child'];
      const coverage = { matches: 0, differences: 0 };

      async function observe(access) {
        await waitForProfiles(access);
        const definitions = allowedTables.map(async (table) => {
          const reply = await bus.request(describeTable, { access, table, withValues: true });
          return reply.definition;
        });
        const { schema, legend } = await describeFor(access);
        // A verification that times out on a busy machine drops its matches, so they accumulate.
        const matches = new Set();
        for (let attempt = 0; attempt < 3; attempt++) {
          for (const match of (await describeFor(access, question)).valueMatches)
            matches.add(JSON.stringify(match));
        }
        return { schema, legend, matches, definitions: await Promise.all(definitions) };
      }

      const property = fc.asyncProperty(scenario, async ([parents, children]) => {
        await database.run(`
          DROP TABLE IF EXISTS child, parent;
          CREATE TABLE parent (id INT PRIMARY KEY, owner INT, name TEXT, alias TEXT, score INT);
          CREATE TABLE child (id INT PRIMARY KEY, parent_id INT, label TEXT, issued DATE);
          INSERT INTO parent VALUES ${parents.map(([owner, a, b, score], id) => `(${id}, ${owner}, '${a}', '${b}', ${score})`)};
          INSERT INTO child VALUES ${children.map(([key, label, year], id) => `(${id}, ${key}, '${label}', '${year}-01-01')`)}`);
        // Other users fill the caches first.
        const exempt = await tool.grant(
          database.reader,
          { allowedTables, policies },
          { roles: ['cfo'] },
        );
        const unfiltered = await observe(exempt);
        await waitForProfiles(await tool.asNewUser(exempt, { attributes: { owner: 0 } }));
        const filtered = await observe(await tool.asNewUser(exempt, { attributes: { owner: 1 } }));
        await database.run(`
          DELETE FROM parent WHERE owner <> 1;
          DELETE FROM child WHERE parent_id NOT IN (SELECT id FROM parent);
          ALTER TABLE parent DROP COLUMN alias, DROP COLUMN score`);
        // A filter that hides nothing, since only a filtered table's matches are always verified.
        const allowAll = [
          { table: 'parent', rowFilter: '1 = 1', hiddenColumns: [], exemptRoles: [] },
        ];
        const copy = await tool.grant(database.reader, { allowedTables, policies: allowAll });
        expect(filtered).toEqual(await observe(copy));
        coverage.matches += filtered.matches.size;
        coverage.differences += Number(filtered.schema !== unfiltered.schema);
      });
      const numRuns = Number(process.env.TALLYBUS_TEST_PROPERTY_RUNS ?? 5);
      await fc.assert(property, { seed: 20270108, numRuns, endOnFailure: true });
      expect(coverage.matches).toBeGreaterThan(numRuns);
      expect(coverage.differences).toBe(numRuns);
    });
  });
}
