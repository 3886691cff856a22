import { readResult } from '@tallybus/authorization/results';
import { previewPolicies } from '@tallybus/contracts/policy-preview';
import { describeSource, describeTable, executeSql } from '@tallybus/contracts/sql';
import { checkPolicies, checkSql, sourceCatalog, testSource } from '@tallybus/contracts/sql-admin';
import { examples } from '@tallybus/store/tables/examples';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type TestDatabase, testServers } from '../test-databases.ts';
import { TestTool } from '../test-tool.ts';

const tool = await TestTool.start();
const { bus, store } = tool.platform;
afterAll(() => tool.stop());

const policy = (table, rest) => ({ table, hiddenColumns: [], exemptRoles: [], ...rest });
const byRegion = policy('ORDERS', { rowFilter: 'region IN (:user.regions)', exemptRoles: ['cfo'] });
const noSalary = policy('Staff', { hiddenColumns: ['SALARY', 'grade_id'] });
const allowedTables = 'orders staff grades payroll customer invoice invoice_line'.split(' ');
const inEast = { attributes: { regions: ['华东'] } };
const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

for (const { kind, available, create } of testServers) {
  describe.skipIf(!available)(kind, () => {
    let database: TestDatabase;
    const quote = (name) => (kind === 'mysql' ? `\`${name}\`` : `"${name}"`);
    const grant = (policies, user = {}, source = {}) =>
      tool.grant(database.reader, { allowedTables, policies, ...source }, user);
    const unsaved = ({ url, username, password }) => ({
      url,
      username,
      sealedPassword: store.secrets.seal(password),
      timezone: 'UTC',
      trusted: true,
      allowedTables: [...allowedTables, 'gone'],
    });

    beforeAll(async () => {
      database = await create();
      await database.run(`
        CREATE TABLE orders (id INT PRIMARY KEY, region VARCHAR(8), amount DECIMAL(8,2));
        INSERT INTO orders VALUES (1, '华东', 1200), (2, '华东', 2800), (3, '华南', 2400), (4, '华南', 3200);
        CREATE TABLE grades (id INT PRIMARY KEY);
        CREATE TABLE staff (id INT PRIMARY KEY, salary INT, grade_id INT,
          yearly INT GENERATED ALWAYS AS (salary * 12) STORED,
          FOREIGN KEY (grade_id) REFERENCES grades (id));
        ${kind === 'mysql' ? 'ALTER TABLE staff COMMENT' : 'COMMENT ON TABLE staff IS'} 'See salary';
        INSERT INTO staff (id, salary) VALUES (1, 4242);
        CREATE VIEW payroll AS SELECT id, salary AS pay FROM staff;
        CREATE TABLE customer (id INT PRIMARY KEY, rep INT);
        CREATE TABLE invoice (id INT PRIMARY KEY, buyer INT, FOREIGN KEY (buyer) REFERENCES customer (id));
        CREATE TABLE invoice_line (invoice_id INT, price INT);
        INSERT INTO customer VALUES (1, 3), (2, 4); INSERT INTO invoice VALUES (1, 1), (2, 2);
        INSERT INTO invoice_line VALUES (1, 10), (2, 20);
        CREATE TABLE ${quote('order')} (${quote('key')} INT, ${quote('desc')} TEXT, 地区 TEXT);
        INSERT INTO ${quote('order')} VALUES (1, 'a', '华东😀'), (2, 'a', '华东😀')`);
    });
    afterAll(() => database.drop());

    test('a row filter binds inside a CTE, for all but exempt roles', async () => {
      const sql = 'WITH t AS (SELECT SUM(amount) AS total FROM orders) SELECT total FROM t';
      const access = await grant([byRegion], inEast);
      const totalFor = async (user) =>
        (await tool.query(await tool.asNewUser(access, user), sql)).rows;
      expect(await totalFor(inEast)).toEqual([['4000.00']]);
      expect(await totalFor({ attributes: { regions: ['华南'] } })).toEqual([['5600.00']]);
      expect(await totalFor({ roles: ['admin'] })).toEqual([[null]]);
      expect(await totalFor({ roles: ['cfo'] })).toEqual([['9600.00']]);
    });

    test('profiles follow each user’s filter, and can be turned off', async () => {
      const access = await grant([byRegion], inEast);
      const exempt = await tool.asNewUser(access, { roles: ['cfo'] });
      await expect.poll(() => tool.schema(exempt)).toContain("['华东','华南']");
      await expect.poll(() => tool.schema(access)).toContain("['华东']");
      await tool.editSource(access, { sampleValues: false });
      expect(await tool.schema(exempt)).not.toContain('华东');
    });

    test('a hidden column shows in no row, key, comment, derived column or error', async () => {
      const access = await grant([noSalary]);
      expect((await tool.query(access, 'SELECT * FROM staff')).rows).toEqual([[1]]);
      const { definition } = await bus.request(describeTable, {
        access,
        table: 'staff',
        withValues: true,
      });
      expect(definition + (await tool.schema(access))).not.toMatch(/salary|yearly|grade_id/i);
      const hidden = await failure(tool.query(access, 'SELECT id FROM staff ORDER BY salary'));
      const absent = await failure(tool.query(access, 'SELECT id FROM staff ORDER BY salari'));
      expect(hidden.message).toContain('The columns are: staff(id)');
      expect(hidden.message).toBe(absent.message.replace('salari', 'salary'));
    });

    test('a view over a restricted table is withheld until it has a policy', async () => {
      const access = await grant([]);
      const { id } = await tool.query(access, 'SELECT * FROM payroll');
      await tool.editSource(access, { policies: [noSalary] });
      await expect(tool.query(access, 'SELECT * FROM payroll')).rejects.toThrow(/withheld/);
      await expect(readResult(store, access, id)).rejects.toMatchObject({
        code: 'access_narrowed',
      });
      await tool.editSource(access, {
        policies: [noSalary, policy('payroll', { hiddenColumns: ['pay'] })],
      });
      expect((await tool.query(access, 'SELECT * FROM payroll')).rows).toEqual([[1]]);
    });

    test('so is a view that may reach one through a function or another schema', async () => {
      const own = kind === 'mysql' ? new URL(database.owner.url).pathname.slice(1) : 'public';
      const other = `${own}_staging`;
      const pay = 'SELECT MAX(salary) FROM staff';
      const body = kind === 'mysql' ? `READS SQL DATA RETURN (${pay})` : `LANGUAGE sql AS '${pay}'`;
      await database.run(`
        CREATE SCHEMA ${other}; CREATE VIEW ${other}.pay AS SELECT salary FROM ${own}.staff;
        CREATE VIEW layered AS SELECT '\`' AS tick, salary FROM customer, ${other}.pay;
        CREATE FUNCTION top_pay() RETURNS INT ${body};
        CREATE VIEW computed AS SELECT top_pay() AS pay FROM customer;
        CREATE TABLE days (day DATE);
        CREATE VIEW harmless AS SELECT EXTRACT(YEAR FROM d.day) AS y FROM days d, customer c`);
      onTestFinished(async () => {
        await database.run(`DROP VIEW layered, computed, harmless; DROP VIEW ${other}.pay;
          DROP TABLE days; DROP SCHEMA ${other}`);
      });
      // Only the owner may read the definitions.
      const source = { allowedTables: ['layered', 'computed', 'harmless'], policies: [noSalary] };
      const access = await tool.grant(database.owner, source);
      for (const view of ['layered', 'computed']) {
        await expect(tool.query(access, `SELECT * FROM ${view}`)).rejects.toThrow(/withheld/);
      }
      expect((await tool.query(access, 'SELECT * FROM harmless')).rows).toEqual([]);
    });

    test('a broken filter does not name its columns to the user', async () => {
      const access = await grant([policy('orders', { rowFilter: 'secret_flag = 1' })]);
      const { message } = await failure(tool.query(access, 'SELECT id FROM orders'));
      expect(message).toMatch(/^A policy/);
    });

    test('a renamed column is picked up, but a renamed hidden one withholds its table', async () => {
      await database.run(
        'CREATE TABLE moving (old INT, secret INT); INSERT INTO moving VALUES (1, 2)',
      );
      const policies = [policy('moving', { hiddenColumns: ['secret'] })];
      const access = await grant(policies, {}, { allowedTables: ['moving'] });
      expect(await tool.schema(access)).toBe('moving(old int)');
      await database.run('ALTER TABLE moving RENAME COLUMN old TO fresh');
      expect((await tool.query(access, 'SELECT fresh FROM moving')).rows).toEqual([[1]]);
      expect(await tool.schema(access)).toBe('moving(fresh int)');
      await database.run('ALTER TABLE moving RENAME COLUMN secret TO bare');
      await expect(tool.query(access, 'SELECT bare FROM moving')).rejects.toThrow(/withheld/);
    });

    test('reserved and Chinese names work, and descriptions replace comments', async () => {
      const descriptions = [{ table: 'order', column: 'KEY', description: 'The\nnumber' }];
      const access = await grant([], {}, { allowedTables: ['order'], descriptions });
      await expect
        .poll(() => tool.schema(access))
        .toBe(
          `${quote('order')}(${quote('key')} int "The number" [1..2], ${quote('desc')} text ['a'], 地区 text ['华东😀']) ~2 rows`,
        );
    });

    test('a table of the same name in another schema stays out of the catalogue', async () => {
      const other = `${database.reader.username}_other`;
      await database.run(`CREATE SCHEMA ${other}; CREATE TABLE ${other}.grades (stranger INT)`);
      const access = await tool.grant(database.owner, { allowedTables: ['grades'] });
      const schema = await tool.schema(access);
      await database.run(`DROP TABLE ${other}.grades; DROP SCHEMA ${other}`);
      expect(schema).toBe('grades(id int PK)');
    });

    test('a stored result is withheld when access narrows, and not when it widens', async () => {
      const access = await grant([byRegion], inEast);
      const { result } = await bus.request(executeSql, { access, sql: 'SELECT * FROM orders' });
      const read = () => readResult(store, access, result.id);
      await tool.editUser(access, { attributes: { regions: ['华南', '华东'] } });
      expect((await read()).data.rowCount).toBe(2);
      await tool.editUser(access, { attributes: { regions: ['华南'] } });
      await expect(read()).rejects.toMatchObject({ code: 'access_narrowed' });
      await tool.editUser(access, { roles: ['cfo'] });
      expect((await read()).data.rowCount).toBe(2);
      await tool.editSource(access, { allowedTables: ['staff'] });
      await expect(read()).rejects.toMatchObject({ code: 'access_narrowed' });
    });

    test('any edit of a filter’s text withholds what was stored under it', async () => {
      const access = await grant([byRegion], inEast);
      const { id } = await tool.query(access, 'SELECT * FROM orders');
      const rowFilter = `${byRegion.rowFilter} /* reviewed */`;
      await tool.editSource(access, { policies: [{ ...byRegion, rowFilter }] });
      await expect(readResult(store, access, id)).rejects.toMatchObject({
        code: 'access_narrowed',
      });
      expect((await tool.query(access, 'SELECT * FROM orders')).rowCount).toBe(2);
    });

    test('examples are those like the question that reveal nothing hidden', async () => {
      const access = await grant([byRegion, noSalary], inEast);
      const pairs = [
        ['Total amount of orders', 'SELECT SUM(amount) FROM orders'],
        ['Total amount in the south', "SELECT SUM(amount) FROM orders WHERE region = '华南'"],
        ['Total amount of pay', 'SELECT SUM(salary) FROM staff'],
        ['Total amount of secrets', 'SELECT COUNT(*) FROM secrets'],
        ['发票有多少张', 'SELECT COUNT(*) FROM invoice'],
      ].map(([question, sql]) => ({ question, sql }));
      await store.db.insert(examples).values(pairs.map((pair) => ({ ...access, ...pair })));
      const shown = async (question) =>
        (await bus.request(describeSource, { access, question })).examples;
      expect(await shown('What is the total amount?')).toEqual([pairs[0]]);
      expect(await shown('上个月发票有多少')).toEqual([pairs[4]]);
      expect(await shown('Hello')).toEqual([]);
    });

    test('an example is checked without being run', async () => {
      const access = await grant([byRegion], inEast);
      const check = (sql) => bus.request(checkSql, { access, sql });
      const failsWhenRun = 'SELECT (SELECT id FROM orders) FROM orders';
      await expect(tool.query(access, failsWhenRun)).rejects.toMatchObject({ code: 'sql_failed' });
      await check(failsWhenRun);
      await expect(check('SELECT nope FROM orders')).rejects.toThrow(/The columns are/);
    });

    const byRep = policy('customer', { rowFilter: 'rep = :user.rep', exemptRoles: ['cfo'] });
    const asRep4 = { attributes: { rep: 4 } };
    const buyer = { from: 'invoice.buyer', to: 'customer.id', enabled: true };
    const selectPrices = async (access) =>
      (await tool.query(access, 'SELECT price FROM invoice_line ORDER BY price')).rows.flat();

    test('every current filter of an ancestor applies, with its own exemptions', async () => {
      const access = await grant([byRep], asRep4, { allowedTables: ['invoice_line'] });
      const exempt = await tool.asNewUser(access, { roles: ['cfo'] });
      expect(await selectPrices(access)).toEqual([20]);
      expect(await selectPrices(exempt)).toEqual([10, 20]);
      await tool.editSource(access, {
        policies: [byRep, policy('invoice', { rowFilter: 'id > 0' })],
      });
      expect(await selectPrices(access)).toEqual([20]);
      await tool.editSource(access, {
        policies: [byRep, policy('customer', { rowFilter: 'id = 1' })],
      });
      expect(await selectPrices(access)).toEqual([]);
      expect(await selectPrices(exempt)).toEqual([10]);
      await tool.editSource(access, { relationships: [{ ...buyer, propagateFilters: false }] });
      expect(await selectPrices(access)).toEqual([10, 20]);
    });

    test('a stored result is withheld when what its table inherits narrows', async () => {
      const access = await grant([], asRep4);
      const storeResult = async () => (await tool.query(access, 'SELECT * FROM invoice_line')).id;
      const isReadable = (id) =>
        readResult(store, access, id).then(Boolean, ({ code }) => code !== 'access_narrowed');
      const unfiltered = await storeResult();
      await tool.editSource(access, { policies: [byRegion] });
      expect(await isReadable(unfiltered)).toBe(true);
      await tool.editSource(access, { policies: [byRep] });
      expect(await isReadable(unfiltered)).toBe(false);

      const filtered = await storeResult();
      await tool.editSource(access, { policies: [{ ...byRep, hiddenColumns: ['rep'] }] });
      expect(await isReadable(filtered)).toBe(true);
      await tool.editUser(access, { attributes: { rep: 3 } });
      expect(await isReadable(filtered)).toBe(false);
      await tool.editUser(access, asRep4);
      await tool.editSource(access, {
        policies: [byRep, policy('customer', { rowFilter: 'id = 1' })],
      });
      expect(await isReadable(filtered)).toBe(false);
      await tool.editSource(access, { relationships: [{ ...buyer, propagateFilters: false }] });
      expect([await isReadable(filtered), await isReadable(unfiltered)]).toEqual([true, true]);
      const price = { from: 'invoice_line.price', to: 'customer.rep', enabled: true };
      const relationships = [{ ...price, propagateFilters: true }];
      await tool.editSource(access, { policies: [byRep], relationships });
      expect(await isReadable(filtered)).toBe(false);
    });

    test('a view over a table that inherits is withheld, and inherits once it has a policy', async () => {
      await database.run('CREATE VIEW prices AS SELECT invoice_id, price FROM invoice_line');
      onTestFinished(async () => void (await database.run('DROP VIEW prices')));
      const access = await tool.grant(database.owner, { allowedTables: ['prices'] }, asRep4);
      const { id } = await tool.query(access, 'SELECT price FROM prices');
      await tool.editSource(access, { policies: [byRep] });
      await expect(tool.query(access, 'SELECT price FROM prices')).rejects.toThrow(/withheld/);
      await expect(readResult(store, access, id)).rejects.toMatchObject({
        code: 'access_narrowed',
      });
      await tool.editSource(access, { policies: [byRep, policy('prices', {})] });
      expect((await tool.query(access, 'SELECT price FROM prices')).rows).toEqual([[20]]);
    });

    test.each(['owner', 'reader'])(
      'a policy on a view does not lift its base tables’ policies (%s)',
      async (login) => {
        await database.run(
          `CREATE VIEW sales AS SELECT id, region, amount FROM orders${kind === 'mysql' ? '' : '; GRANT SELECT ON sales TO PUBLIC'}`,
        );
        onTestFinished(async () => void (await database.run('DROP VIEW sales')));
        const access = await tool.grant(database[login], { allowedTables: ['sales'] }, inEast);
        const setPolicies = (base, own) =>
          tool.editSource(access, { policies: [base, policy('sales', own)] });
        const query = () => tool.query(access, 'SELECT id FROM sales');
        const expectNarrowed = ({ id }) =>
          expect(readResult(store, access, id)).rejects.toMatchObject({ code: 'access_narrowed' });
        const { rowFilter } = byRegion;

        await setPolicies(byRegion, { ignoreBasePolicies: true });
        const released = await query();
        expect((await readResult(store, access, released.id)).data.rowCount).toBe(4);
        for (const own of [
          {},
          { hiddenColumns: ['amount'] },
          { rowFilter: 'amount > 0' },
          { rowFilter, exemptRoles: ['user'] },
        ]) {
          await setPolicies(byRegion, own);
          await expect(query()).rejects.toThrow(/withheld/);
          await expectNarrowed(released);
        }
        await setPolicies(byRegion, { rowFilter });
        const filtered = await query();
        expect((await readResult(store, access, filtered.id)).data.rowCount).toBe(2);
        for (const narrowed of [{ rowFilter: 'id = 1' }, { hiddenColumns: ['amount'] }]) {
          await setPolicies({ ...byRegion, ...narrowed }, { rowFilter });
          await expect(query()).rejects.toThrow(/withheld/);
          await expectNarrowed(filtered);
        }
      },
    );

    test.each([
      ['zones', "area = 'east'"],
      ['zone_grants', 'area IN (SELECT area FROM zone_grants)'],
    ])('a renamed filter column of %s does not bind to another table', async (table, rowFilter) => {
      await database.run(`
        CREATE TABLE zones (id INT PRIMARY KEY, area VARCHAR(8)); CREATE TABLE zone_grants (area VARCHAR(8));
        CREATE TABLE trips (zone_id INT, area VARCHAR(8)); INSERT INTO zone_grants VALUES ('east');
        INSERT INTO zones VALUES (1, 'east'), (2, 'west'); INSERT INTO trips VALUES (1, 'east'), (2, 'east')`);
      onTestFinished(async () => void (await database.run('DROP TABLE zones, zone_grants, trips')));
      const source = { allowedTables: ['trips'], policies: [policy('zones', { rowFilter })] };
      const access = await tool.grant(database.owner, source);
      expect((await tool.query(access, 'SELECT zone_id FROM trips')).rows).toEqual([[1]]);
      await database.run(`ALTER TABLE ${table} RENAME COLUMN area TO district`);
      await expect(tool.query(access, 'SELECT zone_id FROM trips')).rejects.toThrow(/withheld/);
    });

    test('a unique index is a key, and 0 is no reference unless a parent has it', async () => {
      await database.run(`
        CREATE TABLE stores (id INT PRIMARY KEY, code VARCHAR(8)); CREATE UNIQUE INDEX by_code ON stores (code);
        CREATE TABLE tickets (id INT, store_code VARCHAR(8), customer_id INT NOT NULL DEFAULT 0);
        INSERT INTO stores VALUES (1, 'a'), (2, 'b');
        INSERT INTO tickets VALUES (1, 'a', 0), (2, 'b', 0), (3, 'a', 1), (4, '', 2), (5, '', 0), (6, 'a', 99)`);
      onTestFinished(
        async () =>
          void (await database.run(
            'DROP TABLE stores, tickets; DELETE FROM customer WHERE id = 0',
          )),
      );
      const policies = [byRep, policy('stores', { rowFilter: 'id = 1' })];
      const access = await tool.grant(
        database.owner,
        { allowedTables: ['tickets'], policies },
        asRep4,
      );
      const selectIds = async () =>
        (await tool.query(access, 'SELECT id FROM tickets ORDER BY id')).rows.flat();
      expect(await selectIds()).toEqual([1, 4]);
      await database.run('INSERT INTO customer VALUES (0, 3)');
      expect(await selectIds()).toEqual([4]);
    });

    test('keys of another type or collation, and partitioned tables, inherit too', async () => {
      const partitioned = `
        CREATE TABLE shops (id INT PRIMARY KEY, customer_id INT REFERENCES customer) PARTITION BY HASH (id);
        CREATE TABLE shops_0 PARTITION OF shops FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE shops_1 PARTITION OF shops FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        CREATE TABLE visits (shop_id INT REFERENCES shops);`;
      const collated = `
        CREATE TABLE shops (id VARCHAR(8) COLLATE utf8mb4_general_ci PRIMARY KEY, customer_id INT);
        CREATE TABLE visits (shop_id VARCHAR(8) COLLATE utf8mb4_unicode_ci);`;
      await database.run(`${kind === 'mysql' ? collated : partitioned}
        CREATE TABLE calls (customer_id VARCHAR(8));
        INSERT INTO shops VALUES (1, 1), (2, 2); INSERT INTO visits VALUES (1), (2), (2);
        INSERT INTO calls VALUES ('1'), ('2'), ('none')`);
      onTestFinished(async () => void (await database.run('DROP TABLE visits, shops, calls')));
      const source = { allowedTables: ['shops', 'visits', 'calls'], policies: [byRep] };
      const access = await tool.grant(database.owner, source, asRep4);
      const counts = source.allowedTables.map((table) => `(SELECT COUNT(*) FROM ${table})`);
      const { id, rows } = await tool.query(access, `SELECT ${counts}`);
      expect(rows).toEqual([['1', '2', '1']]);
      expect((await readResult(store, access, id)).data.rows).toEqual(rows);
    });

    test('the prompt shows an inferred relationship, and not a disabled one', async () => {
      const relationships = [{ ...buyer, enabled: false, propagateFilters: true }];
      const schema = await tool.schema(await grant([], {}, { relationships }));
      expect(schema).toContain('invoice_line(invoice_id int ->invoice.id');
      expect(schema).toContain('invoice(id int PK, buyer int)');
    });

    test('a preview gives the relationships, inherited filters and row counts', async () => {
      const access = await grant([], asRep4, { allowedTables: ['invoice_line'] });
      const line = { from: 'invoice_line.invoice_id', to: 'invoice.id' };
      const preview = await bus.request(previewPolicies, { ...access, policies: [byRep] });
      expect(preview.relationships).toMatchObject([
        { ...buyer, origin: 'foreign_key', propagates: true },
        { ...line, origin: 'column_name', propagates: true },
      ]);
      const { table, rowFilter, exemptRoles } = byRep;
      const through = [line, { from: buyer.from, to: buyer.to }];
      expect(preview.tables).toEqual([
        {
          table: 'invoice_line',
          ownFilters: [],
          inheritedFilters: [{ table, rowFilter, exemptRoles, through }],
          visibleRowCount: 1,
          totalRowCount: 2,
        },
      ]);
    });

    test.each([
      ['invoices.buyer', /no table invoices/],
      ['invoice.byer', /invoice has no column byer/],
      ['invoice.id,buyer', /"from" has 2 columns, and "to" has 1/],
    ])('a relationship from %s is refused', async (from, message) => {
      const relationships = [{ ...buyer, from, propagateFilters: true }];
      const request = { source: unsaved(database.reader), policies: [], relationships };
      await expect(bus.request(checkPolicies, request)).rejects.toThrow(message);
    });

    test.each([
      [policy('nowhere', {}), /no such table/],
      [policy('staff', { hiddenColumns: ['wage'] }), /no column wage/],
      [policy('orders', { rowFilter: 'area = :user.area' }), /area/],
      [policy('orders', { rowFilter: '1 = 1) OR (1 = 1' }), /row filter/],
    ])('a policy that does not fit is refused: %j', async (bad, message) => {
      const request = { source: unsaved(database.reader), policies: [bad], relationships: [] };
      await expect(bus.request(checkPolicies, request)).rejects.toMatchObject({
        code: 'invalid_request',
        message: expect.stringMatching(message),
      });
    });

    test('administrators learn the tables, and whether the account can write', async () => {
      const tested = await bus.request(testSource, { source: unsaved(database.reader) });
      expect(tested).toMatchObject({ canWrite: false, missingTables: ['gone'] });
      expect((await bus.request(testSource, { source: unsaved(database.owner) })).canWrite).toBe(
        true,
      );
      const { tables } = await bus.request(sourceCatalog, await grant([]));
      expect(tables.find(({ name }) => name === 'order')).toMatchObject({ allowed: false });
      expect(tables.find(({ name }) => name === 'invoice')).toMatchObject({
        allowed: true,
        foreignKeys: [{ columns: ['buyer'], table: 'customer', references: ['id'] }],
      });
    });
  });
}
