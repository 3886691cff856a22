import { readResult } from '@tallybus/authorization/results';
import { hasPgBouncer, startPgBouncer } from '@tallybus/testing/private-pgbouncer';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type TestDatabase, testServers } from '../test-databases.ts';
import { TestTool } from '../test-tool.ts';
import { Connector } from './connector.ts';
import { inspect, readCatalog } from './inspect.ts';
import { identifyServer } from './mysql/server.ts';
import { collectRows, createSelect, megabyte } from './read-rows.ts';

process.env.TZ = 'America/Los_Angeles';
const tool = await TestTool.start({ TALLYBUS_SQL_POOL_SIZE: '2', TALLYBUS_SQL_WAIT_SECONDS: '1' });
afterAll(() => tool.stop());

// column type, literal, result type, cell
const commonValues = [
  ['BIGINT', '2033735037361704962', 'integer', '2033735037361704962'],
  ['INT', '-2147483648', 'integer', -2147483648],
  ['DECIMAL(40,20)', '0.1', 'decimal', '0.10000000000000000000'],
  ['DOUBLE PRECISION', '0.30000000000000004', 'float', 0.30000000000000004],
  ['DOUBLE PRECISION', '1.7976931348623157e308', 'float', 1.7976931348623157e308],
  ['DATE', "'2026-03-08'", 'date', '2026-03-08'],
  ['VARCHAR(9)', "'华东😀'", 'text', '华东😀'],
  ['TEXT', "''", 'text', ''],
  ['INT', 'NULL', 'integer', null],
];
const values = {
  mysql: [
    ...commonValues,
    ['BIGINT UNSIGNED', '18446744073709551615', 'integer', '18446744073709551615'],
    ['FLOAT', '0.1', 'float', 0.1],
    ['DATETIME(6)', "'2026-03-08 02:30:00.000001'", 'datetime', '2026-03-08 02:30:00.000001'],
    ['DATETIME', "'0000-00-00 00:00:00'", 'datetime', '0000-00-00 00:00:00'],
    ['TIME', "'-838:59:59'", 'time', '-838:59:59'],
    ['YEAR', '2026', 'integer', 2026],
    ['BIT(1)', '1', 'integer', 1],
    // MySQL makes it a BIGINT, and MariaDB an INT.
    ['BIT(8)', '49', 'integer', expect.toBeOneOf([49, '49'])],
    ['BIT(64)', '18446744073709551615', 'integer', '18446744073709551615'],
    ['VARBINARY(4)', '0x00FF80', 'binary', '0x00FF80'],
    ['VARCHAR(4) COLLATE utf8mb4_bin', "'é'", 'text', 'é'],
    ['VARCHAR(4) CHARACTER SET gbk', "'华东'", 'text', '华东'],
    ['JSON', `'{"n": 2033735037361704962}'`, 'json', '{"n": 2033735037361704962}'],
    ["ENUM('a','b')", "'b'", 'text', 'b'],
    ["SET('a','b')", "'a,b'", 'text', 'a,b'],
    ...[
      'POINT(1.5 -2)',
      'MULTIPOLYGON(((0 0,1 0,1 1,0 0)))',
      'GEOMETRYCOLLECTION(POINT(1 2),LINESTRING(0 0,1 1))',
    ].map((shape) => ['GEOMETRY', `ST_GeomFromText('${shape}')`, 'text', shape]),
  ],
  postgres: [
    ...commonValues,
    ['BOOLEAN', 'false', 'boolean', false],
    ['REAL', "'NaN'", 'float', 'NaN'],
    ['TIMESTAMP', "'2026-03-08 02:30:00.000001'", 'datetime', '2026-03-08 02:30:00.000001'],
    ['BYTEA', "'\\x00ff80'", 'binary', '0x00FF80'],
    ['JSONB', `'{"n": 2033735037361704962}'`, 'json', '{"n": 2033735037361704962}'],
    ['INT[]', "'{1,2}'", 'text', '{1,2}'],
    ['POINT', "'(1.5,-2)'", 'text', '(1.5,-2)'],
  ],
};

test('MySQL 5.7 is refused by name', () => {
  expect(() => identifyServer('5.7.44-log')).toThrow(/MySQL 5\.7.*needs MySQL 8\.0/);
  expect(identifyServer('10.11.6-MariaDB-0').label).toBe('MariaDB 10.11');
});

for (const { kind, available, create } of testServers) {
  describe.skipIf(!available)(kind, () => {
    let database: TestDatabase;
    const allowedTables = ['samples', 'numbers', 'moments'];
    const grant = (source = {}) => tool.grant(database.reader, { allowedTables, ...source });
    const slow = 'SELECT SUM(a.n + b.n + c.n) AS slow_sum FROM numbers a, numbers b, numbers c';
    const sessions = (condition: string) =>
      database.run(
        kind === 'mysql'
          ? `SELECT id FROM (SELECT id, user AS usename, info AS query
              FROM information_schema.processlist) p WHERE ${condition}`
          : `SELECT pid AS id FROM pg_stat_activity WHERE ${condition}`,
      );
    const ownSession = () => `usename = '${database.reader.username}'`;
    const slowQueries = async () =>
      (
        await sessions(
          `${ownSession()} AND query LIKE '%slow_sum%' ${kind === 'mysql' ? '' : "AND state = 'active' AND leader_pid IS NULL"}`,
        )
      ).length;

    function createConnector(timezone: string) {
      const { url, username, password } = database.reader;
      const { secrets } = tool.platform.store;
      const source = {
        url: url.replace(/\/\/.*@/, '//'),
        username,
        sealedPassword: secrets.seal(password),
        timezone,
        timeoutSeconds: 30,
        maxRows: 1000,
        trusted: true,
      };
      return new Connector(source, { secrets, env: {} });
    }

    async function connect() {
      const connection = await createConnector('UTC').open();
      onTestFinished(() => connection.destroy());
      return connection;
    }

    beforeAll(async () => {
      database = await create();
      const numbers = Array.from({ length: 1500 }, (_, n) => `(${n + 1})`);
      await database.run(`
        ${kind === 'mysql' ? "SET sql_mode = '', time_zone = '+00:00'" : "SET TIME ZONE 'UTC'"};
        CREATE TABLE samples (${values[kind].map(([type], at) => `c${at} ${type}`)});
        INSERT INTO samples VALUES (${values[kind].map(([, literal]) => literal)});
        CREATE TABLE numbers (n INT PRIMARY KEY); INSERT INTO numbers VALUES ${numbers};
        CREATE TABLE moments (moment ${kind === 'mysql' ? 'TIMESTAMP' : 'TIMESTAMPTZ'});
        INSERT INTO moments VALUES ('2026-01-15 22:30:00'), ('2026-07-15 22:30:00')`);
    });
    afterAll(() => database.drop());

    test('every type keeps its exact value, also through a union', async () => {
      const access = await grant();
      const cells = values[kind].map(([, , , cell]) => cell);
      const { columns, rows } = await tool.query(access, 'SELECT * FROM samples');
      expect(rows).toEqual([cells]);
      expect(columns.map(({ type }) => type)).toEqual(values[kind].map(([, , type]) => type));
      const twice = 'SELECT * FROM samples UNION ALL SELECT * FROM samples';
      expect((await tool.query(access, twice)).rows).toEqual([cells, cells]);
    });

    test.runIf(kind === 'mysql')('a BIT keeps its value inside an expression', async () => {
      const bits = `c${values.mysql.findIndex(([type]) => type === 'BIT(8)')}`;
      const sql = `SELECT MAX(${bits}), COALESCE(MIN(${bits})), (SELECT ${bits} FROM samples) FROM samples`;
      expect((await tool.query(await grant(), sql)).rows[0].map(Number)).toEqual([49, 49, 49]);
    });

    test('equal column names survive, and an empty result keeps its columns', async () => {
      const sql = 'SELECT a.n, b.n FROM numbers a JOIN numbers b ON b.n = a.n + 1 WHERE a.n =';
      const access = await grant();
      expect((await tool.query(access, `${sql} 1`)).rows).toEqual([[1, 2]]);
      expect((await tool.query(access, `${sql} 0`)).columns).toHaveLength(2);
    });

    test.each([
      ['Asia/Shanghai', '2026-01-16 06:30:00', '2026-07-16 06:30:00'],
      ['Europe/Berlin', '2026-01-15 23:30:00', '2026-07-16 00:30:00'],
      ['+05:30', '2026-01-16 04:00:00', '2026-07-16 04:00:00'],
    ])('instants are shown and grouped in %s', async (timezone, ...times) => {
      const sql = 'SELECT moment, CAST(moment AS DATE) FROM moments ORDER BY 1';
      const { rows } = await tool.query(await grant({ timezone }), sql);
      expect(rows.map(([moment, day]) => [moment.slice(0, 19), day])).toEqual(
        times.map((time) => [time, time.slice(0, 10)]),
      );
    });

    test.each([
      ['serverTimezone=Asia/Shanghai', null, '2026-01-16 06:30:00'],
      ['serverTimezone=GMT%2B8', null, '2026-01-16 06:30:00'],
      ['connectionTimeZone=+05:30', null, '2026-01-16 04:00:00'],
      ['serverTimezone=Asia/Shanghai', 'UTC', '2026-01-15 22:30:00'],
    ])('a URL with %s and timezone %s shows %s', async (option, timezone, expected) => {
      const { url } = database.reader;
      const login = { ...database.reader, url: `${url}${url.includes('?') ? '&' : '?'}${option}` };
      const access = await tool.grant(login, { allowedTables, timezone });
      const { rows } = await tool.query(access, 'SELECT MIN(moment) FROM moments');
      expect(rows[0][0].slice(0, 19)).toBe(expected);
    });

    test.each([
      ['COUNT(*) / 30000.0', 1 / 15000],
      ['SUM(n) / 90000000000.0', 3 / 9e10],
      ['AVG(n * 0.00001) / 7', 0.000015 / 7],
    ])('%s keeps its significant digits', async (expression, expected) => {
      const sql = `SELECT ${expression} FROM numbers WHERE n <= 2`;
      const { rows } = await tool.query(await grant(), sql);
      expect(Number(rows[0][0]) / expected).toBeCloseTo(1, 12);
    });

    test.runIf(kind === 'mysql')(
      'a quotient has 15 significant digits and no padding',
      async () => {
        await database.run(`CREATE TABLE fractions (exact DECIMAL(65, 30));
        INSERT INTO fractions VALUES (0.123456789012345678901234567890)`);
        const access = await grant({ allowedTables: ['numbers', 'fractions'] });
        const sql = `SELECT SUM(n = 1) / COUNT(*) / 20, AVG(n = 1), AVG(n), 1 / 3 * 3, -2 / 3, 0 / 3,
        2033735037361704962 / 3 FROM numbers`;
        expect((await tool.query(access, sql)).rows[0]).toEqual([
          '0.0000333333333333333',
          '0.000666666666666667',
          '750.5000',
          '1.0000',
          '-0.666666666666667',
          '0.0000',
          '677911679120568320.6667',
        ]);
        expect((await tool.query(access, 'SELECT exact, 1 / 4 FROM fractions')).rows).toEqual([
          ['0.123456789012345678901234567890', '0.2500'],
        ]);
      },
    );

    if (kind === 'postgres')
      describe.skipIf(!hasPgBouncer)('behind PgBouncer in transaction mode', () => {
        let login: TestDatabase['reader'];
        let otherClient: pg.Client;
        beforeAll(async () => {
          const { url, stop } = await startPgBouncer(database.reader);
          login = { ...database.reader, url };
          const { username, password } = login;
          otherClient = new pg.Client({
            connectionString: Object.assign(new URL(url), { username, password }).href,
            application_name: 'other',
          });
          await otherClient.connect();
          return () => otherClient.end().finally(stop);
        });
        const readSettings = async () =>
          (await otherClient.query('SELECT name, setting FROM pg_settings ORDER BY 1')).rows;

        test('another client inherits no setting, also after a failed query', async () => {
          const expected = await readSettings();
          const access = await tool.grant(login, { allowedTables, timezone: 'Asia/Tokyo' });
          await tool.query(access, 'SELECT COUNT(*) FROM moments');
          expect(await readSettings()).toEqual(expected);
          await expect(tool.query(access, 'SELECT 1 / 0')).rejects.toThrow(/division by zero/);
          expect(await readSettings()).toEqual(expected);
        });

        test('no setting is lost when another client resets the session', async () => {
          const access = await tool.grant(login, { allowedTables });
          await tool.query(access, 'SELECT 1');
          await otherClient.query("RESET ALL; SET bytea_output = 'escape'");
          const column = `c${values.postgres.findIndex(([type]) => type === 'BYTEA')}`;
          const { rows } = await tool.query(access, `SELECT ${column} FROM samples`);
          expect(rows).toEqual([['0x00FF80']]);
        });

        test("cancellation ends the query, and never another client's session", async () => {
          const access = await tool.grant(login, { allowedTables, timeoutSeconds: 600 });
          await tool.query(access, 'SELECT 1');
          // The query now runs on another backend than the one that its connection began with.
          await otherClient.query('SELECT 1');
          for (const { id } of await sessions(ownSession())) {
            await database.run(`SELECT pg_terminate_backend(${id})`);
          }
          await expect.poll(() => sessions(ownSession()), { timeout: 20_000 }).toEqual([]);
          const controller = new AbortController();
          const running = tool.query(access, slow, controller.signal).catch(() => {});
          await expect.poll(slowQueries, { timeout: 20_000 }).toBe(1);
          controller.abort();
          await running;
          await expect.poll(slowQueries, { timeout: 20_000 }).toBe(0);
          expect((await otherClient.query('SELECT 1 AS one')).rows).toEqual([{ one: 1 }]);
        });
      });

    test.runIf(kind === 'postgres')('a query runs in a read-only transaction', async () => {
      const select = createSelect(await connect());
      await expect(select('CREATE TEMP TABLE scratch (n INT)')).rejects.toMatchObject({
        text: expect.stringContaining('read-only transaction'),
      });
      expect(await select('SELECT 1')).toEqual([['1']]);
    });

    if (kind === 'mysql')
      describe('on a server without zone tables', () => {
        const inBerlin = async (sql: string) =>
          tool.query(await grant({ timezone: 'Europe/Berlin' }), sql);

        test.each([
          ['2026-01-15T22:30:00Z', '2026-01-15 23:30:00'],
          ['2026-07-15T22:30:00Z', '2026-07-16 00:30:00'],
          ['2026-03-29T00:59:59Z', '2026-03-29 01:59:59'],
          ['2026-03-29T01:00:00Z', '2026-03-29 03:00:00'],
          ['2026-10-25T00:59:59Z', '2026-10-25 02:59:59'],
          ['2026-10-25T02:00:00Z', '2026-10-25 03:00:00'],
        ])('seconds since 1970 follow daylight saving at %s', async (instant, time) => {
          const seconds = Date.parse(instant) / 1000;
          const sql = `SELECT FROM_UNIXTIME(${seconds}), FROM_UNIXTIME(${seconds}, '%H'), UNIX_TIMESTAMP('${time}')`;
          expect((await inBerlin(sql)).rows).toEqual([[time, time.slice(11, 13), String(seconds)]]);
        });

        test.each(['DATE(moment)', 'DATE(FROM_UNIXTIME(UNIX_TIMESTAMP(moment)))'])(
          '%s can be selected, grouped and sorted at once',
          async (day) => {
            const sql = `SELECT DISTINCT ${day} FROM moments GROUP BY ${day} ORDER BY ${day}`;
            expect((await inBerlin(sql)).rows).toEqual([['2026-01-15'], ['2026-07-16']]);
          },
        );

        test.each([
          ['Europe/Berlin', '1995-07-15 22:30:00', '1995-07-16 00:30:00'],
          ['Europe/Berlin', '1975-07-15 22:30:00', '1975-07-15 23:30:00'],
          ['Asia/Shanghai', '1988-07-15 15:30:00', '1988-07-16 00:30:00'],
          ['Asia/Singapore', '1975-07-15 16:00:00', '1975-07-15 23:30:00'],
        ])('%s has its historical offset at %s UTC', async (timezone, instant, expected) => {
          await database.run(`DROP TABLE IF EXISTS history;
            CREATE TABLE history (indexed TIMESTAMP NULL, plain TIMESTAMP NULL, KEY (indexed));
            INSERT INTO history VALUES ('${instant}', '${instant}')`);
          const seconds = Date.parse(`${instant}Z`) / 1000;
          const sql = `SELECT indexed, plain, FROM_UNIXTIME(${seconds}), UNIX_TIMESTAMP('${expected}') FROM history`;
          const { rows } = await tool.query(
            await grant({ timezone, allowedTables: ['history'] }),
            sql,
          );
          expect(rows).toEqual([[expected, expected, expected, String(seconds)]]);
        });

        test('an indexed column without historical values is not converted', async () => {
          await database.run(`CREATE TABLE recent (moment TIMESTAMP NULL, KEY (moment));
            INSERT INTO recent VALUES ('2026-01-15 22:30:00')`);
          const { server, tables } = await inspect(createConnector('Asia/Shanghai'), readCatalog);
          const [column] = tables.find(({ name }) => name === 'recent').columns;
          expect(server.exactExpression(column)).toBeUndefined();
        });

        // One row is in winter and one in summer, so no single offset matches both.
        test.each([
          "moment IN ('2026-01-15 23:30:00', '2026-07-16 00:30:00')",
          "TIME(moments.moment) = IF(MONTH(moment) = 1, '23:30:00', '00:30:00')",
          "UNIX_TIMESTAMP(moment) IN (UNIX_TIMESTAMP('2026-01-15 23:30:00'), UNIX_TIMESTAMP('2026-07-16 00:30:00'))",
          'moment IN (SELECT moment FROM clock_times)',
          'EXISTS (SELECT * FROM clock_times c WHERE c.moment = moments.moment)',
          'EXISTS (SELECT 1 FROM (SELECT moment FROM moments) d JOIN clock_times USING (moment) HAVING COUNT(*) = 2)',
        ])('the row filter %s follows daylight saving', async (rowFilter) => {
          await database.run(`CREATE TABLE IF NOT EXISTS clock_times (moment DATETIME PRIMARY KEY);
            REPLACE INTO clock_times VALUES ('2026-01-15 23:30:00'), ('2026-07-16 00:30:00')`);
          const policies = [{ table: 'moments', hiddenColumns: [], exemptRoles: [], rowFilter }];
          const access = await grant({ timezone: 'Europe/Berlin', policies });
          expect((await tool.query(access, 'SELECT COUNT(*) FROM moments')).rows).toEqual([['2']]);
        });

        test('nested calls keep their value and their name', async () => {
          const outputs = ['UNIX_TIMESTAMP(moment)', 'DATE(FROM_UNIXTIME(UNIX_TIMESTAMP(moment)))'];
          const { columns, rows } = await inBerlin(`SELECT ${outputs} FROM moments ORDER BY 1`);
          expect(columns.map(({ name }) => name)).toEqual(outputs);
          expect(rows).toEqual([
            ['1768516200', '2026-01-15'],
            ['1784154600', '2026-07-16'],
          ]);
        });

        test.each([
          ["SELECT CONVERT_TZ(moment, 'UTC', '+08:00') FROM moments", /Use an offset/],
          [`SELECT ${'FROM_UNIXTIME('.repeat(30)}1${')'.repeat(30)}`, /less often/],
        ])('refuses what it cannot answer, with advice (%#)', async (sql, advice) => {
          await expect(inBerlin(sql)).rejects.toThrow(advice);
        });
      });

    test.each([
      ['SELECT n FROM numbers WHERE n <= 1000', 1000, false],
      ['SELECT n FROM numbers WHERE n <= 1001', 1000, true],
      ['SELECT a.n FROM numbers a, numbers b, numbers c LIMIT 999999999', 1000, true],
      ['SELECT n FROM numbers UNION ALL SELECT n FROM numbers', 1000, true],
    ])('%s is cut only past the cap', async (sql, rowCount, truncated) => {
      const result = await tool.query(await grant(), sql);
      expect(result).toMatchObject({ rowCount, truncated });
      expect(result.truncatedBy).toBe(truncated ? 'the limit of 1000 rows' : undefined);
    });

    test('the row cap does not change an answer', async () => {
      const sql = `WITH a AS (SELECT DISTINCT n FROM numbers WHERE 'x;1' <> '') SELECT COUNT(*) FROM a;`;
      expect((await tool.query(await grant(), sql)).rows).toEqual([['1500']]);
    });

    test("the server's default depth of recursion does not change an answer", async () => {
      const sql = `WITH RECURSIVE steps AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM steps WHERE n < 5000)
        SELECT COUNT(*) FROM steps`;
      expect((await tool.query(await grant(), sql)).rows).toEqual([['5000']]);
    });

    if (kind === 'postgres')
      describe('with citext', () => {
        const allowedTables = ['people'];
        beforeAll(() =>
          database.run(`CREATE EXTENSION citext;
          CREATE TABLE people (id INT PRIMARY KEY, team CITEXT, code TEXT);
          INSERT INTO people VALUES (1, 'East', 'a'), (2, 'east', 'A'), (3, 'West', 'b');
          CREATE FUNCTION secret(people) RETURNS INT AS 'SELECT 42' LANGUAGE sql`),
        );

        test.each([
          "SELECT id FROM people WHERE team = 'EAST' AND code <> 'A'",
          "SELECT id FROM people WHERE team IN ('EAST', 'north') OR team LIKE 'w%' ORDER BY 1",
          'SELECT COUNT(*)::int FROM people a JOIN people b USING (team)',
          "SELECT CASE team WHEN 'west' THEN 1 END, REPLACE(team, 'E', '') FROM people ORDER BY id",
        ])("%s gives the server's own rows", async (sql) => {
          const { rows } = await tool.query(await grant({ allowedTables }), sql);
          expect(rows).toEqual((await database.run(sql)).map(Object.values));
        });

        test('a row filter ignores letter case too', async () => {
          const policy = { table: 'people', hiddenColumns: [], exemptRoles: [] };
          const policies = [{ ...policy, rowFilter: "team <> 'EAST'" }];
          const access = await grant({ allowedTables, policies });
          const { rows } = await tool.query(access, 'SELECT id, team FROM people GROUP BY id');
          expect(rows).toEqual([[3, 'West']]);
        });

        test("the server still refuses a bare name from the extension's schema", async () => {
          const select = createSelect(await connect());
          expect(await select("SELECT id FROM public.people WHERE team = 'WEST'")).toEqual([['3']]);
          await expect(select('SELECT * FROM people')).rejects.toMatchObject({
            fault: 'unknown_table',
          });
          await expect(select('SELECT p.secret FROM public.people p')).rejects.toMatchObject({
            fault: 'unknown_column',
          });
        });
      });

    test('a large result is stored whole, and one huge row is refused', async () => {
      const access = await grant();
      const { id } = await tool.query(
        access,
        "SELECT n, REPEAT('华', 1000) FROM numbers ORDER BY n",
      );
      const { rows } = (await readResult(tool.platform.store, access, id)).data;
      expect(rows.map(([n]) => n)).toEqual(Array.from({ length: 1000 }, (_, n) => n + 1));
      await expect(tool.query(access, "SELECT REPEAT('x', 9000000)")).rejects.toMatchObject({
        code: 'too_large',
      });
    });

    test('the byte cap cuts a result between rows, and says so', async () => {
      const sql = `WITH RECURSIVE steps AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM steps WHERE n < 40)
        SELECT REPEAT('x', 100000) FROM steps`;
      const caps = { maxRows: 1000, maxBytes: megabyte, timeoutSeconds: 30 };
      const { rows, truncatedBy } = await collectRows(await connect(), sql, caps);
      expect(truncatedBy).toBe('the limit of 1 MB');
      expect(rows.length).toBeLessThan(15);
      expect(new Set(rows.map(([text]) => text.length))).toEqual(new Set([100000]));
    });

    test('a slow query is stopped at the time limit', async () => {
      await expect(tool.query(await grant({ timeoutSeconds: 1 }), slow)).rejects.toMatchObject({
        code: 'sql_timeout',
      });
    });

    test('a full pool refuses, spares other sources, and works again once cancelled', async () => {
      const [access, other] = [await grant({ timeoutSeconds: 600 }), await grant()];
      const controller = new AbortController();
      const running = [1, 2].map(() => tool.query(access, slow, controller.signal).catch(() => {}));
      await expect.poll(slowQueries, { timeout: 20_000 }).toBe(2);
      expect((await tool.query(other, 'SELECT COUNT(*) FROM moments')).rows).toEqual([['2']]);
      await expect(tool.query(access, 'SELECT 1')).rejects.toThrow(/busy/);
      controller.abort();
      await Promise.all(running);
      await expect.poll(slowQueries, { timeout: 20_000 }).toBe(0);
      expect((await tool.query(access, 'SELECT COUNT(*) FROM moments')).rows).toEqual([['2']]);
    });

    test('a connection that the server has dropped is replaced', async () => {
      const access = await grant();
      await tool.query(access, 'SELECT 1');
      for (const { id } of await sessions(ownSession())) {
        const kill = kind === 'mysql' ? `KILL ${id}` : `SELECT pg_terminate_backend(${id})`;
        await database.run(kill).catch(() => {});
      }
      expect((await tool.query(access, 'SELECT COUNT(*) FROM moments')).rows).toEqual([['2']]);
    });

    test('an edit applies to the next query', async () => {
      const access = await grant();
      await tool.query(access, 'SELECT 1');
      await tool.editSource(access, { maxRows: 1200 });
      expect((await tool.query(access, 'SELECT n FROM numbers')).rowCount).toBe(1200);
    });
  });
}
