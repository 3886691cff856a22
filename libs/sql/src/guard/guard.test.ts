import { TallybusError } from '@tallybus/contracts/errors';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { limits } from '../parser/limits.ts';
import { type GuardRequest, guardQuery } from './guard.ts';

const table = (name: string) =>
  [name, { name, columns: [{ name: 'id', type: 'int' }], hidesColumns: false }] as const;
const tables = new Map(['orders', 'Customer'].map(table));

const guard = (sql: string, options: Partial<GuardRequest> = {}) =>
  guardQuery({ sql, dialect: 'mysql', schema: 'shop', tables, foldsTableCase: false, ...options });

const refusedEverywhere: [string, RegExp][] = [
  ['', /ends too early/],
  ['DELETE FROM orders', /Only one SELECT/],
  ['SHOW TABLES', /Only one SELECT/],
  ['SET STATEMENT max_statement_time = 0 FOR SELECT 1', /Only one SELECT/],
  ['WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone', /Only one SELECT/],
  ['WITH a AS (SELECT 1) UPDATE orders SET id = 1', /Only one SELECT/],
  ['SELECT 1 UNION TABLE secrets', /Only one SELECT/],
  ['SELECT * FROM (TABLE secrets) s', /Only one SELECT/],
  ['SELECT 1; DROP TABLE orders', /Only one statement/],
  ["SELECT id FROM orders INTO OUTFILE 'x'", /INTO is not allowed/],
  ['SELECT id INTO copy FROM orders', /INTO is not allowed/],
  ['SELECT * FROM (SELECT id FROM orders FOR UPDATE) o', /Locking/],
  ['SELECT id FROM orders WHERE id = 1 LOCK IN SHARE MODE', /Locking/],
  ['SELECT @a', /Variables/],
  ['SELECT shop.discount(1)', /shop.discount\(\) is not allowed/],
  ['SELECT 1 ORDER BY sleep(1)', /sleep\(\) is not allowed/],
  ['SELECT SUM(id) OVER (ORDER BY version()) FROM orders', /version\(\) is not allowed/],
  ['SELECT current_user', /current_user/],
  ['SELECT ?, :user.id', /has no value/],
  ["SELECT 'open", /never closed/],
  ['SELECT 1 /* open', /never closed/],
  ['SELECT 1\0', /NUL/],
  ['SELECT 1e1from secrets', /number runs into/],
  ['SELECT 1.e(2)', /number runs into/],
  ["SELECT x'\\'", /not valid SQL/],
];

const refusedOnMysql: [string, RegExp][] = [
  ['SELECT 1 /*! , (SELECT 1 FROM shop.secrets) */', /Executable comments/],
  ['SELECT 1 /*M! , 2 */', /Executable comments/],
  ['SELECT /*+ MAX_EXECUTION_TIME(0) */ 1', /hints/],
  ['SELECT @@warning_count', /Variables/],
  ["SELECT load_file('x')", /not allowed/],
  ['SELECT `sleep`(1)', /not allowed/],
  ['SELECT NEXT VALUE FOR shop.numbers', /near: FOR/],
  ['SELECT * FROM orders PROCEDURE ANALYSE()', /near: PROCEDURE/],
  ['SELECT * FROM orders FULL JOIN Customer ON 1', /no FULL JOIN/],
  ["SELECT DATE_TRUNC('month', NOW())", /Use DATE_FORMAT/],
];

const refusedOnPostgres: [string, RegExp][] = [
  ["SELECT query_to_xml('select 1', true, true, '')", /not allowed/],
  ["SELECT set_config('search_path', 'shop', false)", /not allowed/],
  ['SELECT pg_catalog.lower(1)', /not allowed/],
  ['SELECT * FROM pg_ls_dir(1)', /not allowed in FROM/],
  ["SELECT 'secrets'::regclass", /type regclass/],
  ["SELECT regclass 'secrets'", /near: 'secrets'/],
  ["SELECT ('search_path'::text).current_setting", /near: \./],
  ["SELECT u.current_setting FROM unnest(ARRAY['search_path']) u", /not a declared column/],
  [
    'SELECT u.pg_sleep FROM unnest(ARRAY[1]) u, (SELECT 1 FROM unnest(ARRAY[1]) u(pg_sleep)) s',
    /declared/,
  ],
  ['WITH "only" AS (SELECT 1) SELECT * FROM only pg_stats', /near: only/],
  ['WITH pg_stats AS (SELECT 1) SELECT * FROM pg_stats', /reserved/],
  ['SELECT 1 OPERATOR(shop.+) 2', /near: \(/],
  ["SELECT E'a'\n'\\', 1 --'", /near/],
  ['SELECT $$a$$', /plain literal/],
  ['SELECT U&"a"', /plain literal/],
  ['SELECT `id` FROM orders', /double quotes/],
];

describe.each([
  ['mysql', refusedOnMysql],
  ['postgres', refusedOnPostgres],
] as const)('on %s', (dialect, particular) => {
  it.each([...refusedEverywhere, ...particular])('refuses %j', async (sql, reason) => {
    await expect(guard(sql, { dialect, parameters: [] })).rejects.toMatchObject({
      code: 'sql_refused',
      message: expect.stringMatching(reason),
    });
  });

  it.each([
    'SELECT * FROM secrets',
    'SELECT * FROM other.orders',
    'SELECT * FROM information_schema.tables',
    'SELECT * FROM pg_stats',
    'SELECT * FROM orders a JOIN (orders b JOIN secrets c ON true) ON true',
    'SELECT * FROM (orders, ((secrets)))',
    'SELECT id FROM orders ORDER BY (SELECT 1 FROM secrets)',
    'SELECT 1 LIMIT (SELECT 1 FROM secrets)',
    'SELECT 1 UNION (SELECT 1 FROM shop.secrets)',
    'WITH secrets AS (SELECT * FROM secrets) SELECT * FROM secrets',
    'WITH a AS (SELECT * FROM secrets), secrets AS (SELECT 1) SELECT * FROM a',
    'WITH secrets AS (SELECT 1) SELECT * FROM shop.secrets',
    'SELECT * FROM (WITH secrets AS (SELECT 1) SELECT * FROM secrets) a, secrets',
  ])('finds the unlisted table in %s', async (sql) => {
    await expect(guard(sql, { dialect })).rejects.toMatchObject({ code: 'table_not_allowed' });
  });

  it.each([
    ['parentheses', (n: number) => `${'('.repeat(n)}1${')'.repeat(n)}`],
    ['CAST', (n: number) => `${'CAST('.repeat(n)}1${' AS CHAR)'.repeat(n)}`],
    ['TRIM', (n: number) => `${'TRIM('.repeat(n)}'a'${')'.repeat(n)}`],
    ['subqueries', (n: number) => `${'(SELECT '.repeat(n)}1${')'.repeat(n)}`],
    ['CASE', (n: number) => `${'CASE WHEN 1 THEN '.repeat(n)}1${' END'.repeat(n)}`],
    ['NOT', (n: number) => `${'NOT '.repeat(n)}1`],
    ['signs', (n: number) => `${'- '.repeat(n)}id`],
    ['comparisons', (n: number) => `1${' = 1'.repeat(n)}`],
  ])('takes %s up to the depth limit, and refuses more', async (_, nest) => {
    await expect(guard(`SELECT ${nest(limits.depth)}`, { dialect })).resolves.toBeDefined();
    await expect(guard(`SELECT ${nest(limits.depth * 5)}`, { dialect })).rejects.toThrow(
      /levels deep/,
    );
  });

  it('answers any run of tokens with a refusal or with text that names no unlisted table', async () => {
    const piece = fc.constantFrom(
      ...`SELECT FROM JOIN ON WHERE WITH AS UNION IN NOT CASE END ( ) ( ) , . * 1 - -- /* */ # ' " \` \\
        id orders shop secrets FROM+secrets (SELECT+1`.split(/\s+/),
      '\n',
      '\r',
    );
    const pieces = fc.array(fc.tuple(piece, fc.constantFrom('', ' ', ' ')), { maxLength: 8 });
    const property = fc.property(pieces, async (parts) => {
      const sql = `SELECT 1 ${parts.flat().join('').replaceAll('+', ' ')}`;
      const outcome = await guard(sql, { dialect }).catch((error) => error);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(TallybusError);
      else if (!/['"`]/.test(sql)) expect(outcome.text).not.toMatch(/\bFROM secrets\b|--|\/\*/);
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

it('reads the tail of 1--(…) as SQL, as MySQL does', async () => {
  await expect(guard('SELECT 1--(SELECT 1 FROM shop.secrets)')).rejects.toMatchObject({
    code: 'table_not_allowed',
  });
});

it('refuses input past the limits of size', async () => {
  await expect(guard(`SELECT '${'a'.repeat(limits.characters)}'`)).rejects.toThrow(/characters/);
  await expect(guard(`SELECT 1${',1'.repeat(limits.tokens)}`)).rejects.toThrow(/words/);
  await expect(guard(`SELECT 1 FROM orders${',orders'.repeat(64)}`)).rejects.toThrow(/joins/);
  await expect(guard(`SELECT 1${' UNION SELECT 1 FROM orders'.repeat(201)}`)).rejects.toThrow(
    /200/,
  );
});

it('reports the real tables and the outer conditions', async () => {
  const sql = `WITH a AS (SELECT id FROM ORDERS WHERE id > 0) SELECT * FROM a, SHOP.customer
    WHERE a.id BETWEEN 1 AND 5 AND (a.id = 2 OR a.id = 3) /* why */ AND NOT a.id`;
  expect(await guard(sql, { foldsTableCase: true })).toMatchObject({
    tables: ['orders', 'Customer'],
    filters: ['a.id BETWEEN 1 AND 5', '(a.id = 2 OR a.id = 3)', 'NOT a.id'],
  });
  const { filters } = await guard('SELECT 1 FROM orders WHERE id = 1 OR id = 2 AND id = 3');
  expect(filters).toEqual(['id = 1 OR id = 2 AND id = 3']);
});

it('says which tables to use instead, likely ones first and not too many', async () => {
  await expect(guard('SELECT * FROM customer')).rejects.toThrow('Did you mean `Customer`?');
  await expect(guard('SELECT * FROM Customer', { dialect: 'postgres' })).rejects.toThrow(
    'Did you mean "Customer"?',
  );
  const many = new Map([...Array(2000).keys()].map((n) => table(`t${n}`))).set(...table('invoice'));
  await expect(guard('SELECT * FROM invoices', { tables: many })).rejects.toThrow(
    /Allowed tables: invoice, t0, .{1,200}, and 1971 more\.$/,
  );
});

it('looks up only the tables that a query names', async () => {
  const lookupOnly = { get: (name: string) => tables.get(name) } as typeof tables;
  expect((await guard('SELECT * FROM orders', { tables: lookupOnly })).tables).toEqual(['orders']);
});

it('binds placeholders, but not a ? inside text or a comment', async () => {
  const parameters = [-1, "it's \\", null, 2033735037361704962n];
  const { text } = await guard("SELECT '?', 1-?, ? /* ? */, ?, ?", { parameters });
  expect(text).toBe("SELECT '?', 1- -1, 'it''s \\\\'  , NULL, 2033735037361704962");
  await expect(guard('SELECT ?', { parameters: [1, 2] })).rejects.toThrow(/1 placeholders for 2/);
  await expect(guard('SELECT ?', { parameters: [Number.NaN] })).rejects.toThrow(/no number/);
});
