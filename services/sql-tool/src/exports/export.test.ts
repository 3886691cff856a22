import { closeExport, openExport, readExport } from '@tallybus/contracts/sql-export';
import ExcelJS from 'exceljs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type TestDatabase, testServers } from '../test-databases.ts';
import { TestTool } from '../test-tool.ts';

const tool = await TestTool.start();
const { bus } = tool.platform;
afterAll(() => tool.stop());

async function download(identity, resultId, { format = 'csv', whole = true } = {}) {
  const { exportId, instance } = await bus.request(openExport, {
    identity,
    resultId,
    format,
    whole,
  });
  const parts = [];
  for (;;) {
    const { part } = await bus.request(readExport, { exportId }, { instance });
    if (part === null) return Buffer.concat(parts);
    parts.push(Buffer.from(part, 'base64'));
  }
}

const lines = (file) => file.toString().trimEnd().split('\r\n');

for (const { kind, available, create } of testServers) {
  describe.skipIf(!available)(kind, () => {
    let database: TestDatabase;
    const grant = (source = {}) =>
      tool.grant(database.reader, { allowedTables: ['numbers'], maxRows: 10, ...source });
    const mixed = `SELECT 2033735037361704962 AS id, -0.10 AS 金额, '=1+1' AS "@note",
      '华东😀, "a"' AS name, '' AS blank, NULL AS nothing, DATE '2026-08-01' AS d, '<_x0041_>' AS x`;

    beforeAll(async () => {
      database = await create();
      const numbers = Array.from({ length: 300 }, (_, n) => `(${n + 1})`);
      await database.run(`CREATE TABLE numbers (n INT); INSERT INTO numbers VALUES ${numbers}`);
    });
    afterAll(() => database.drop());

    test('CSV keeps values exact and formulas as text', async () => {
      const access = await grant();
      const { id } = await tool.query(access, mixed);
      expect(lines(await download(access, id))).toEqual([
        "\uFEFFid,金额,'@note,name,blank,nothing,d,x",
        `2033735037361704962,-0.10,'=1+1,"华东😀, ""a""","",,2026-08-01,<_x0041_>`,
      ]);
    });

    test('xlsx has numbers and dates only where Excel keeps them exact', async () => {
      const access = await grant();
      const { id } = await tool.query(access, mixed);
      const book = await new ExcelJS.Workbook().xlsx.load(
        await download(access, id, { format: 'xlsx' }),
      );
      const row = book.worksheets[0].getRow(2);
      expect([1, 2, 3, 4, 6, 7].map((at) => row.getCell(at).value)).toEqual([
        '2033735037361704962',
        -0.1,
        '=1+1',
        '华东😀, "a"',
        null,
        new Date('2026-08-01'),
      ]);
      expect(row.getCell(2).numFmt).toBe('0.00');
    });

    test('a truncated result is exported whole, or else says that it is cut', async () => {
      const access = await grant({ exportMaxRows: 90_000 });
      const { id } = await tool.query(access, 'SELECT a.n FROM numbers a, numbers b');
      expect(lines(await download(access, id))).toHaveLength(90_001);
      expect(lines(await download(access, id, { whole: false })).at(-1)).toMatch(
        /^Truncated.* 10 rows/,
      );
      await tool.editSource(access, { exportMaxRows: 20 });
      const cut = lines(await download(access, id));
      expect(cut).toHaveLength(22);
      expect(cut.at(-1)).toMatch(/^Truncated.* 20 rows/);
    });

    test('an export is its owner’s, and runs under the policies of today', async () => {
      const policies = (rowFilter) => [
        { table: 'numbers', rowFilter, hiddenColumns: [], exemptRoles: [] },
      ];
      const access = await grant({ policies: policies('n <= 50') });
      const { id } = await tool.query(access, 'SELECT n FROM numbers');
      expect(lines(await download(access, id))).toHaveLength(51);
      await expect(download(await tool.asNewUser(access), id)).rejects.toMatchObject({
        code: 'result_not_found',
      });
      await tool.editSource(access, { policies: policies('n <= 5') });
      await expect(download(access, id)).rejects.toMatchObject({ code: 'access_narrowed' });
    });

    test('an unread download holds its query back, and closing it ends the query', async () => {
      const access = await grant();
      const sql = "SELECT REPEAT('x', 999) AS endless FROM numbers a, numbers b, numbers c";
      const request = { identity: access, resultId: (await tool.query(access, sql)).id };
      const { exportId, instance } = await bus.request(openExport, {
        ...request,
        format: 'csv',
        whole: true,
      });
      const sessions = async () => {
        const rows = await database.run(
          kind === 'mysql'
            ? 'SELECT user AS usename, info AS query FROM information_schema.processlist'
            : 'SELECT usename, query FROM pg_stat_activity',
        );
        return rows.filter(
          (row) => row.usename === database.reader.username && /endless/.test(row.query),
        ).length;
      };
      await expect.poll(sessions, { timeout: 20_000 }).toBe(1);
      await bus.request(closeExport, { exportId }, { instance });
      await expect.poll(sessions, { timeout: 20_000 }).toBe(0);
    });
  });
}
