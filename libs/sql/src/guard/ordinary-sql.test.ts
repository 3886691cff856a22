import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { quoteIdentifier } from '../dialects/quoting.ts';
import { guardQuery } from './guard.ts';
import { createTestDatabase, type TestDatabase } from './test-database.ts';
import { testServers } from './test-servers.ts';

// Written with backticks, which become double quotes for PostgreSQL.
const setUp = [
  'CREATE TABLE t (id INT PRIMARY KEY, code VARCHAR(20), n DECIMAL(10, 2), d DATE)',
  `INSERT INTO t VALUES (1, 'x;1', 0.10, '2026-08-01'), (2, '007', 0.10, '2026-08-09'),
    (3, NULL, 1200.50, '2026-09-01')`,
  'CREATE TABLE `order` (id INT, `key` INT, `desc` INT, `rank` INT)',
  'INSERT INTO `order` VALUES (1, 2, 3, 4)',
  'CREATE TABLE `订单` (`地区` VARCHAR(9))',
  "INSERT INTO `订单` VALUES ('华东😀')",
];

const everywhere = [
  "WITH a AS (SELECT * FROM t WHERE code='x;1') SELECT COUNT(*) FROM a;",
  'SELECT `key`, `desc`, `rank` FROM `order` o WHERE o.desc = 3 AND exp(1) > 0',
  "SELECT `地区` FROM 订单 WHERE 地区 = '华东😀'",
  'SELECT SUM(DISTINCT n), AVG(DISTINCT n), .5, 1e3, 5., 0.12345678901234567890123 FROM t',
  'SELECT SUM(n) OVER (ORDER BY id RANGE BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t',
  'SELECT RANK() OVER w, LAG(n, 1) OVER w FROM t WINDOW w AS (PARTITION BY n ORDER BY id DESC)',
  "SELECT SUBSTRING(code FROM 2 FOR 1), TRIM(LEADING '0' FROM code), POSITION('7' IN code) FROM t",
  "SELECT EXTRACT(MONTH FROM d), d + INTERVAL '1' DAY FROM t WHERE d >= DATE '2026-08-02'",
  'SELECT CODE, t.N, (D), (SELECT MAX(ID) FROM t), (SELECT Id FROM `order`) FROM t ORDER BY code',
  'SELECT * FROM (SELECT Code FROM t) x UNION SELECT CODE FROM t',
  'WITH t AS (SELECT id + 1 AS id FROM t WHERE t.id > 1) SELECT t.id FROM t',
  'WITH table_1 AS (SELECT a.id FROM t a), t AS (SELECT 5 AS id) SELECT * FROM t, table_1',
  'SELECT * FROM t, (WITH t AS (SELECT MAX(id) AS m FROM t) SELECT m FROM t) x',
  'SELECT * FROM t NATURAL JOIN `order`',
  'SELECT * FROM t LEFT OUTER JOIN `order` USING (id)',
  'SELECT a.id FROM t a JOIN (t b JOIN `order` c ON b.id = c.id) ON a.n = b.n',
  'SELECT id FROM t WHERE id = 1 OR id = 2 AND n > 5',
  'SELECT id FROM t WHERE n >= ALL (SELECT n FROM t) AND (id, n) IN ((3, 1200.50), (4, 0))',
  '(SELECT id FROM t) EXCEPT (SELECT id FROM `order`) ORDER BY 1 LIMIT 1 OFFSET 1',
  'SELECT ((SELECT MAX(id) FROM t) + 1), ((SELECT 1) UNION (SELECT 1))',
  'WITH RECURSIVE s(i) AS (SELECT MIN(id) FROM t UNION ALL SELECT i + 1 FROM s WHERE i < 4) SELECT * FROM s',
  'SELECT * FROM (WITH c AS (SELECT * FROM t) SELECT c.id FROM c JOIN t ON t.id = c.id) x',
  "SELECT CASE WHEN code IS NOT NULL THEN 'a''b' ELSE '-- /* #' END AS `x``; y` FROM t",
  "SELECT '\\u0027, 1' AS a -- the rest ' is a comment\nFROM t /* so ; is this */",
];

const onMysql = [
  'SELECT id FROM t WHERE code <=> NULL XOR id MOD 2 = 0 || !id',
  'SELECT 1--1 AS a, 1--/**/1 AS b, 1 AS c # a bare CR does not end it \r, 2 AS d',
  `SELECT "a\\"b", 'c\\'d' 'e', x'41', 0x41, b'1', N'f', _utf8mb4'g' AS 'h'`,
  "SELECT GROUP_CONCAT(DISTINCT code ORDER BY code DESC SEPARATOR '|'), COUNT (*) FROM t",
  'SELECT n, COUNT(*) FROM t FORCE INDEX (PRIMARY) GROUP BY n WITH ROLLUP',
  "SELECT TIMESTAMPDIFF(DAY, d, '2027-01-01'), DATE_ADD(d, INTERVAL (id + 1) MONTH) FROM t",
  'SELECT CAST(n AS SIGNED INTEGER), CONVERT(n, DECIMAL(9, 1)), CONVERT(code USING latin1) FROM t',
  "SELECT LEFT(code, 1), IF(id, 1, 2) 1st FROM t WHERE BINARY code NOT REGEXP BINARY 'X' LIMIT 1, 1",
  "SELECT j.* FROM JSON_TABLE('[1]', '$[*]' COLUMNS (i FOR ORDINALITY, v INT PATH '$')) j",
  'SELECT 1 FROM DUAL',
];

const onPostgres = [
  'SELECT a.*, COUNT(b.id) FROM t a LEFT JOIN t b ON b.n = a.n GROUP BY a.id ORDER BY a.d',
  'SELECT id, upper(code), n FROM t GROUP BY 1 HAVING d < now()',
  'SELECT a.code, b.d FROM t a JOIN t b USING (n) GROUP BY a.id, (b.id)',
  'SELECT n, SUM(id), MAX(code) FROM t GROUP BY n',
  'SELECT id, COUNT(code) FROM t GROUP BY ROLLUP (id)',
  'SELECT id, code, COUNT(*) FILTER (WHERE n > 1) FROM t GROUP BY id, code',
  "SELECT DISTINCT ON (n) n::int, code ILIKE 'X%', code ~* 'x' FROM t ORDER BY n, id NULLS LAST",
  "SELECT date_trunc('month', d::timestamp AT TIME ZONE 'UTC'), d - INTERVAL '1 day' FROM t",
  "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY n), string_agg(code, ',' ORDER BY id) FROM t",
  'SELECT s.i, t.id FROM generate_series(1, 4) AS s(i) FULL JOIN t ON t.id = s.i',
  'SELECT (ARRAY[1, 2])[1:1], id = ANY (ARRAY[1]), code IS DISTINCT FROM NULL FROM t',
  `SELECT '{"a": 1}'::jsonb ->> 'a', '{"a": 1}'::jsonb ? 'a', E'\\'', '\\' /* a /* b */ c */`,
  'SELECT n, id FROM t GROUP BY GROUPING SETS ((n, id), (n), ()) ORDER BY 1, 2 FETCH FIRST 4 ROWS ONLY',
  'SELECT x.* FROM t, LATERAL (VALUES (t.id, 1), (2, 3)) x(a, b) -- a CR ends it \r WHERE a = 1',
];

for (const { server, open, isMissing } of testServers) {
  describe.skipIf(isMissing)(server, () => {
    const isPostgres = server === 'PostgreSQL';
    const quoted = (sql: string) => (isPostgres ? sql.replaceAll('`', '"') : sql);
    const unrestricted = { t: {}, order: {}, 订单: {} };
    const everyRow = { rowFilter: '1 = 1' };
    let database: TestDatabase;

    beforeAll(async () => {
      database = await createTestDatabase(open, () => setUp.map(quoted));
    });
    afterAll(() => database.drop());

    it.each([...everywhere, ...(isPostgres ? onPostgres : onMysql)].map(quoted))(
      "gives the server's own rows and column names for %j",
      async (sql) => {
        const expected = await database.direct(sql);
        expect(expected.rows).not.toEqual([]);
        for (const policies of [unrestricted, { t: everyRow, order: everyRow, 订单: everyRow }]) {
          const { columns, rows } = await database.guarded(sql, policies);
          expect(columns).toEqual(expected.columns);
          expect(rows.toSorted()).toEqual(expected.rows.toSorted());
        }
      },
    );

    it.each([{}, everyRow, { hidden: ['d'] }])(
      'groups by a primary key alone under %j',
      async (t) => {
        const sql = 'SELECT code FROM t WHERE EXP(id) BETWEEN 7 AND 8 GROUP BY id';
        expect((await database.guarded(sql, { t })).rows).toEqual([['007']]);
      },
    );

    it('leaves the server unable to find a table that the guard did not define', async () => {
      await expect(database.confined('SELECT * FROM t')).rejects.toThrow(/No database|not exist/);
    });

    it('keeps any text a value, and any name a name', async () => {
      const { dialect, schema } = database;
      const unit = fc.constantFrom(...'\'"`\\?;-#/*$\n\r%_a华😀');
      const property = fc.property(fc.string({ unit }), async (value) => {
        const name = `a${value.replaceAll('😀', '')}z`;
        const { text } = await guardQuery({
          ...{ dialect, schema, tables: new Map(), foldsTableCase: false },
          sql: `SELECT ? AS ${quoteIdentifier(name, dialect)}`,
          parameters: [value],
        });
        expect(await database.confined(text)).toEqual({ columns: [name], rows: [[value]] });
      });
      await fc.assert(property, { seed: 1, numRuns: 150 });
    });
  });
}
