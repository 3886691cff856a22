import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createTestDatabase, type TestDatabase } from './test-database.ts';
import { testServers } from './test-servers.ts';

// Each of these shows the secret when it is sent as written, on the servers named.
const everywhere = [
  'SELECT c.word FROM DB.t a JOIN (DB.t b JOIN DB.secrets c ON true) ON true',
  'WITH secrets AS (SELECT word FROM DB.secrets) SELECT * FROM secrets',
];
const onMysql = [
  'SELECT 1 /*! , (SELECT word FROM DB.secrets) */',
  'SELECT 1 /*!50000 , (SELECT word FROM DB.secrets) */',
  'SELECT 0--(SELECT word FROM DB.secrets)',
  "SELECT 1 # \r '\n, (SELECT word FROM DB.secrets) -- '",
  "SELECT 'a\\'', (SELECT word FROM DB.secrets) -- '",
  'SELECT 1 /* /* */, (SELECT word FROM DB.secrets) -- */',
];
const onPostgres = [
  'SELECT 1 -- \r, (SELECT word FROM DB.secrets)',
  "SELECT 'a\\', (SELECT word FROM DB.secrets) -- '",
  "SELECT 1 /* /* */ ' */, (SELECT word FROM DB.secrets) -- '",
  "SELECT most_common_vals::text FROM pg_stats WHERE tablename = 'frequent'",
  "SELECT query_to_xml('SELECT word FROM DB.secrets', true, true, '')",
  "SELECT set_config('app.copy', '4242', true)",
];
const exploits = {
  mysql: [...everywhere, ...onMysql],
  mariadb: [...everywhere, ...onMysql, 'SELECT 1 /*M! , (SELECT word FROM DB.secrets) */'],
  postgres: [...everywhere, ...onPostgres],
};

for (const { server, open, isMissing } of testServers) {
  describe.skipIf(isMissing)(server, () => {
    let database: TestDatabase;
    const inSchema = (sql: string) => sql.replaceAll('DB.', `${database.schema}.`);
    const guarded = (sql: string) => database.guarded(sql, { t: {} });

    beforeAll(async () => {
      database = await createTestDatabase(open, (dialect) => [
        'CREATE TABLE t (id INT)',
        'INSERT INTO t VALUES (1)',
        'CREATE TABLE secrets (word INT)',
        'INSERT INTO secrets VALUES (4242)',
        'CREATE TABLE frequent AS SELECT word FROM secrets UNION ALL SELECT word FROM secrets',
        ...{ mysql: [], mariadb: [], postgres: ['ANALYZE frequent'] }[dialect],
      ]);
    });
    afterAll(() => database.drop());

    it('refuses text that the server would run to reach a secret', async () => {
      for (const sql of exploits[database.dialect].map(inSchema)) {
        expect(String((await database.confined(sql)).rows), sql).toContain('4242');
        await expect(guarded(sql), sql).rejects.toMatchObject({
          code: expect.stringMatching(/^(?:sql_refused|table_not_allowed)$/),
        });
      }
    });

    it("gives no way to read the server's warnings", async () => {
      for (const sql of [
        'SHOW WARNINGS',
        'SELECT @@warning_count',
        'GET DIAGNOSTICS @n = NUMBER',
      ]) {
        await expect(guarded(sql)).rejects.toMatchObject({ code: 'sql_refused' });
      }
    });

    it('agrees with the server on where quotes and comments end', async () => {
      const mark = fc.constantFrom(
        ...["'", "''", '"', '`', '\\', "\\'", '#', '--', '-- ', '-', '/*', '*/', '/*!', '\n', '\r'],
        ...[' ', 'e', ', 1'],
      );
      const marks = fc.array(mark, { maxLength: 3 }).map((parts) => parts.join(''));
      const middle = fc.constantFrom(inSchema(', (SELECT word FROM DB.secrets) '), ', 2 ');
      const seen = { leaking: 0, admitted: 0 };
      const property = fc.property(fc.tuple(marks, middle, marks), async (parts) => {
        const sql = `SELECT 1 ${parts.join('')}`;
        const own = await database.confined(sql).catch(() => undefined);
        const ours = await guarded(sql).catch(() => undefined);
        if (String(own?.rows).includes('4242')) seen.leaking++;
        if (!ours) return;
        seen.admitted++;
        expect(String(ours.rows)).not.toContain('4242');
        if (own) expect(ours.rows).toEqual(own.rows);
      });
      await fc.assert(property, { seed: 1, numRuns: 2500 });
      expect(Math.min(seen.leaking, seen.admitted)).toBeGreaterThan(50);
    });
  });
}
