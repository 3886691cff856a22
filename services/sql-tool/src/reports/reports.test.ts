import type { DataAccess } from '@tallybus/contracts/data-access';
import { checkReport, draftReport, readQuestion, runReport } from '@tallybus/contracts/reports';
import { changeConfiguration } from '@tallybus/store/configuration';
import { reports } from '@tallybus/store/tables/reports';
import { Settings } from 'luxon';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type TestDatabase, testServers } from '../test-databases.ts';
import { TestTool } from '../test-tool.ts';

const tool = await TestTool.start();
afterAll(() => tool.stop());
const { bus, store } = tool.platform;

const tables = (time) => `
  CREATE TABLE buyers (id INT PRIMARY KEY, name VARCHAR(9), region VARCHAR(9), credit INT);
  INSERT INTO buyers VALUES (1, 'Lee', 'East', 100), (2, 'Lee', 'West', 200), (3, 'Kim', NULL, 300);
  CREATE TABLE sales (id INT PRIMARY KEY, buyer_id INT, sold_at ${time}, amount DECIMAL(8, 2), status VARCHAR(9));
  INSERT INTO sales VALUES
    (1, 1, '2023-02-28 12:00:00', 10, 'PAID'), (2, 1, '2023-03-01 12:00:00', 20, 'PAID'),
    (3, 1, '2024-01-31 23:59:59', 100, 'PAID'), (4, 2, '2024-02-01 00:00:00', 200, 'PAID'),
    (5, 1, '2024-02-28 12:00:00', 30, 'PAID'), (6, 3, '2024-02-29 23:59:59', 40, 'PAID'),
    (7, 2, '2024-03-01 00:00:00', 50, 'PAID'), (8, 3, '2024-02-15 00:00:00', 999, 'VOID'),
    (9, 9, '2024-12-31 23:59:59', 7, 'PAID'), (10, 1, '2025-02-28 12:00:00', 45, 'PAID');
  CREATE TABLE ticks (id INT PRIMARY KEY, seen_at ${time});
  INSERT INTO ticks VALUES
    (1, '2024-03-10 04:59:59'), (2, '2024-03-10 05:00:00'), (4, '2024-03-11 03:59:59'), (8, '2024-03-11 04:00:00'),
    (16, '2024-11-03 03:59:59'), (32, '2024-11-03 04:00:00'), (64, '2024-11-04 04:59:59'), (128, '2024-11-04 05:00:00');
  CREATE TABLE tags (sale_id INT, tag VARCHAR(9), PRIMARY KEY (sale_id, tag))`;

const where = { status: 'PAID' };
const sales = {
  table: 'sales',
  joins: [{ table: 'buyers', match: { id: 'buyer_id' } }],
  time: { column: 'sold_at' },
  metrics: {
    revenue: { aggregate: 'sum', column: 'amount', where, unit: 'EUR' },
    paid: { aggregate: 'count', where, missing: 'zero' },
    placed: { aggregate: 'count' },
    buyers: { aggregate: 'countDistinct', column: 'buyer_id', where },
    mean: { aggregate: 'average', column: 'amount', where },
    kept: { aggregate: 'ratio', numerator: 'paid', denominator: 'placed', percent: true },
  },
  dimensions: {
    region: { column: 'buyers.region' },
    buyer: { column: 'buyers.name', key: 'buyers.id' },
    status: { column: 'status' },
  },
};

/** Each id is a power of two, so a sum tells which rows it holds. */
const ticks = {
  table: 'ticks',
  time: { column: 'seen_at', zone: 'America/New_York', storedIn: 'UTC' },
  metrics: { ids: { aggregate: 'sum', column: 'id' } },
};

describe.each(testServers.filter(({ available }) => available))('on $kind', ({ kind, create }) => {
  let database: TestDatabase;
  let access: DataAccess;
  const allowedTables = ['buyers', 'sales', 'ticks', 'tags'];
  beforeAll(async () => {
    database = await create();
    await database.run(tables(kind === 'mysql' ? 'DATETIME' : 'TIMESTAMP'));
    access = await tool.grant(database.reader, { allowedTables });
    return () => database.drop();
  });

  async function getScope(definition, as = access) {
    const [{ insertId }] = await changeConfiguration(store.db, as.tenantId, (db) =>
      db.insert(reports).values({ ...as, name: crypto.randomUUID(), definition }),
    );
    return { ...as, reportIds: [String(insertId)] };
  }
  const run = async (request, definition = sales, as = access) =>
    bus.request(runReport, { scope: await getScope(definition, as), request, language: 'en' });
  /** The two servers show a quotient with different numbers of places. */
  const shown = (cell) => (/^-?\d+\.\d+$/.test(cell) ? +Number(cell).toFixed(2) : String(cell));
  const rows = async (...asked) =>
    (await run(...asked)).result.rows.map((row) => row.map(shown).join(' ')).join(', ');

  const compared = (period, compare, ...dimensions) => ({ period, compare, dimensions });

  test.each([
    ['a month ends at its last second', { period: '2024-01' }, '100'],
    ['February of a leap year has its 29th', { period: '2024-02' }, '270'],
    [
      'each aggregate keeps its own filter',
      { period: '2024-02', metrics: Object.keys(sales.metrics) },
      '270 3 4 3 90 75',
    ],
    [
      'a ratio is taken of each group',
      { metrics: ['kept'], dimensions: ['status'] },
      'PAID 100, VOID 0',
    ],
    [
      'a row without its joined row still counts',
      { dimensions: ['region'] },
      'West 250, East 205, null 47',
    ],
    [
      'two buyers of one name stay apart',
      { dimensions: ['buyer'], top: 3 },
      'Lee 250, Lee 205, Kim 40',
    ],
    [
      'no value is neither the top nor the bottom',
      {
        metrics: ['revenue', 'placed'],
        dimensions: ['status'],
        top: 1,
        order: { by: 'revenue', direction: 'asc' },
      },
      'PAID 502 9',
    ],
    ['"not" keeps rows that have no value', { filters: { region: { not: 'East' } } }, '297'],
    [
      'a threshold applies to groups',
      { dimensions: ['region'], filters: { revenue: { gte: 205 } } },
      'West 250, East 205',
    ],
    ['a misspelled value is repaired', { filters: { region: ['East', ' wést'] } }, '455'],
    ['an excluded value is repaired', { filters: { region: { not: ' EAST' } } }, '297'],
    [
      'a value without rows in the period is valid',
      { period: '2023', filters: { region: ['East', 'West'] } },
      '30',
    ],
    [
      'an empty month is a gap',
      { period: '2024', dimensions: ['month'] },
      '2024-01 100, 2024-02 270, 2024-03 50, 2024-12 7',
    ],
    [
      "the last week of a year can be the next one's first",
      { period: '2024-12', dimensions: ['week'] },
      '2025-W01 7',
    ],
    ['quarters', { dimensions: ['quarter'] }, '2023-Q1 30, 2024-Q1 420, 2024-Q4 7, 2025-Q1 45'],
    [
      'zeros are filled for each group',
      {
        metrics: ['paid'],
        period: 'Q1 2024',
        dimensions: ['month', 'region'],
        filters: { region: ['East', 'West'] },
      },
      '2024-01 East 1, 2024-01 West 0, 2024-02 East 1, 2024-02 West 1, 2024-03 East 0, 2024-03 West 1',
    ],
    [
      'March is compared with all of February',
      compared('2024-03', 'previous_period'),
      '50 270 -220 -81.48',
    ],
    [
      'a group of only one period is kept',
      compared('2024-03', 'previous_period', 'region'),
      expect.stringMatching(/^West 50 200 -150 -75, .*East null 30 null null/),
    ],
    [
      'each month is compared with the one before',
      compared('Q1 2024', 'previous_period', 'month'),
      '2024-01 100 null null null, 2024-02 270 100 170 170, 2024-03 50 270 -220 -81.48',
    ],
    [
      'a leap day has no day a year before',
      compared('2024-02-28 to 2024-03-01', 'previous_year', 'day'),
      '2024-02-28 30 10 20 200, 2024-02-29 40 null null null, 2024-03-01 50 20 30 150',
    ],
    [
      'a leap day is not added to the next 28th',
      compared('2025-02-28 to 2025-03-01', 'previous_year', 'day'),
      '2025-02-28 45 30 15 50, 2025-03-01 null 50 null null',
    ],
    [
      'February is compared with all of a leap February',
      compared('2025-02', 'previous_year', 'month'),
      '2025-02 45 270 -225 -83.33',
    ],
  ])('%s', async (_, request, expected) => {
    expect(await rows(request)).toEqual(expected);
  });

  test.each([[['East', 'Western']], ['Western'], [{ not: 'Western' }], ["x' OR '1'='1"]])(
    'the filter %j is refused with the stored values',
    async (region) => {
      await expect(run({ filters: { region } })).rejects.toMatchObject({
        code: 'report_invalid',
        message: expect.stringMatching(/^filters\.region: no row has .* "East", "West"\.$/),
      });
    },
  );

  test('an excluded value that no row has is annotated, and a misspelled one is refused', async () => {
    const { result } = await run({ filters: { region: { not: 'Overseas' } } });
    expect(result.rows).toEqual((await run({})).result.rows);
    expect(result.annotations).toMatchObject([{ code: 'absent_exclusion' }]);
    await expect(run({ filters: { region: { not: 'Wset' } } })).rejects.toThrow('no row has');
  });

  test('an unknown value lists no contact details, and its error has access snapshots', async () => {
    await database.run(`CREATE TABLE leads (street VARCHAR(20), note VARCHAR(20));
      INSERT INTO leads VALUES ('Ullevalsveien', 'ann@example.com')`);
    const dimensions = { street: { column: 'street' }, note: { column: 'note' } };
    const definition = { table: 'leads', metrics: { total: { aggregate: 'count' } }, dimensions };
    const leadsAccess = await tool.grant(database.owner, { allowedTables: ['leads'] });
    for (const name of ['street', 'note']) {
      await expect(
        run({ filters: { [name]: 'x' } }, definition, leadsAccess),
      ).rejects.toMatchObject({
        message: expect.stringMatching(/"x"\. Group by/),
        issues: [{ values: { stamps: [{ table: 'leads' }] } }],
      });
    }
  });

  test('numbers and declared values are checked as the server compares them', async () => {
    const dimensions = {
      price: { column: 'amount' },
      region: { column: 'buyers.region', values: { North: ['northern'] } },
    };
    const definition = { ...sales, dimensions };
    expect(await rows({ filters: { price: [10, 20] } }, definition)).toBe('30');
    expect(await rows({ filters: { region: ['East', 'northern'] } }, definition)).toBe('205');
    await expect(run({ filters: { price: [10, 11] } }, definition)).rejects.toThrow('value 11');
  });

  test("a filtered sum's share is 0 in a group without matching rows", async () => {
    const metrics = {
      share: { aggregate: 'ratio', numerator: 'voided', denominator: 'total', percent: true },
      voided: { aggregate: 'sum', column: 'amount', where: { status: 'VOID' } },
      total: { aggregate: 'sum', column: 'amount' },
    };
    const runShares = (request) =>
      rows({ dimensions: ['region'], ...request }, { ...sales, metrics });
    expect(await runShares({ filters: { share: { lt: 10 } } })).toBe('East 0, West 0');
    expect(await runShares({ top: 1, order: { by: 'share', direction: 'asc' } })).toBe('East 0');
    expect(await runShares(compared('2024-03', 'previous_period'))).toBe('0 78.72 -78.72 -100');
  });

  test('a small ratio keeps its significant digits', async () => {
    await database.run(`CREATE TABLE visits (converted INT, total INT);
      INSERT INTO visits VALUES (1, 10000), (0, 20000)`);
    const metrics = {
      rate: { aggregate: 'ratio', numerator: 'converted', denominator: 'total' },
      converted: { aggregate: 'sum', column: 'converted' },
      total: { aggregate: 'sum', column: 'total' },
    };
    const visitor = await tool.grant(database.reader, { allowedTables: ['visits', 'leads'] });
    const { result } = await run({}, { table: 'visits', metrics }, visitor);
    expect(Number(result.rows[0][0]) * 30_000).toBeCloseTo(1, 12);
  });

  describe('a period that is still running', () => {
    const daily = {
      table: 'daily',
      time: { column: 'seen_at', zone: 'UTC' },
      metrics: { events: { aggregate: 'count' } },
    };
    let dailyAccess: DataAccess;
    beforeAll(async () => {
      // Two rows a day, at 06:00 and 18:00, from 2026-01-01 to 2027-04-30.
      const values = Array.from({ length: 485 * 2 }, (_, index) => {
        const time = new Date(Date.UTC(2026, 0, 1, 6 + index * 12)).toISOString();
        return `('${time.slice(0, 10)} ${time.slice(11, 19)}', '${time.slice(0, 10)}')`;
      });
      const type = kind === 'mysql' ? 'DATETIME' : 'TIMESTAMP';
      await database.run(`CREATE TABLE daily (seen_at ${type}, seen_on DATE);
        INSERT INTO daily VALUES ${values}`);
      dailyAccess = await tool.grant(database.reader, { allowedTables: ['daily'] });
    });
    function setClock(time: string) {
      Settings.now = () => Date.parse(`${time}Z`);
      onTestFinished(() => {
        Settings.now = () => Date.now();
      });
    }

    test.each([
      ['2027-01-08T12:00', compared('this year', 'previous_year'), '15 15 0 0'],
      ['2027-01-08T12:00', compared('this month', 'previous_period'), '15 15 0 0'],
      ['2027-01-08T12:00', compared('this quarter', 'previous_period'), '15 15 0 0'],
      ['2027-01-08T12:00', compared('this week', 'previous_period'), '9 9 0 0'],
      ['2027-01-08T12:00', compared('today', 'previous_period'), '1 1 0 0'],
      ['2027-01-08T12:00', compared('last month', 'previous_period'), '62 60 2 3.33'],
      ['2027-03-30T12:00', compared('this month', 'previous_period'), '59 56 3 5.36'],
      [
        '2027-02-08T12:00',
        compared('2027', 'previous_year', 'month'),
        '2027-01 62 62 0 0, 2027-02 15 15 0 0',
      ],
      [
        '2027-01-08T12:00',
        compared({ from: '2026-12-01' }, 'previous_period', 'month'),
        '2026-12 62 60 2 3.33, 2027-01 15 15 0 0',
      ],
    ])('at %s, %j gives %s', async (time, request, expected) => {
      setClock(time);
      expect(await rows(request, daily, dailyAccess)).toBe(expected);
    });

    test('a date column counts all of today, and the answer names both spans', async () => {
      setClock('2027-01-08T12:00');
      const definition = { ...daily, time: { column: 'seen_on' } };
      const answer = await run(compared('this year', 'previous_year'), definition, dailyAccess);
      expect(answer.result.rows[0].map(Number)).toEqual([16, 16, 0, 0]);
      expect(answer.result.reading).toMatch(
        /Period: 2027-01-01 to 2027-01-08 .* Compared with: 2026-01-01 to 2026-01-08 \(the same elapsed span/,
      );
      expect(answer.request.period).toEqual({ from: '2027-01-01', to: '2028-01-01' });
    });
  });

  test("a report's totals are those of its zone after the source's zone changes", async () => {
    await database.run(`${kind === 'mysql' ? "SET time_zone = '+00:00'" : "SET TIME ZONE 'UTC'"};
      CREATE TABLE payments (paid_at ${kind === 'mysql' ? 'TIMESTAMP' : 'TIMESTAMPTZ'}, amount INT);
      INSERT INTO payments VALUES ('2026-07-31 20:00:00', 1), ('2026-08-15 00:00:00', 2), ('2026-08-31 20:00:00', 4)`);
    const owner = await tool.grant(database.reader, {
      allowedTables: ['payments'],
      timezone: 'UTC',
    });
    const { definition } = await bus.request(draftReport, { access: owner, table: 'payments' });
    const fixedZone = { ...definition, time: { column: 'paid_at', zone: 'UTC', storedIn: 'UTC' } };
    await tool.editSource(owner, { timezone: 'Asia/Shanghai' });
    for (const [report, zone, total] of [
      [definition, 'Asia/Shanghai', 3],
      [fixedZone, 'UTC', 6],
    ]) {
      const request = { metrics: ['amount'], period: '2026-08', dimensions: ['month'] };
      const { result } = await run(request, report, owner);
      expect(result.rows).toEqual([['2026-08', String(total)]]);
      expect(result.reading).toContain(`(${zone})`);
    }
  });

  test('a twelve-month series has zeros only where the metric says so', async () => {
    const request = { metrics: ['paid', 'revenue'], dimensions: ['month'], period: '2024' };
    const empty = ['04', '05', '06', '07', '08', '09', '10', '11'].map((n) => `2024-${n} 0 null`);
    expect(await rows(request)).toBe(
      ['2024-01 1 100, 2024-02 3 270, 2024-03 1 50', ...empty, '2024-12 1 7'].join(', '),
    );
  });

  test('days of 23 and 25 hours are whole, as periods and as groups', async () => {
    expect(await rows({ period: '2024-03-10' }, ticks)).toBe('6');
    expect(await rows({ period: '2024-11-03' }, ticks)).toBe('96');
    expect(await rows({ dimensions: ['day'] }, ticks)).toBe(
      '2024-03-09 1, 2024-03-10 6, 2024-03-11 8, 2024-11-02 16, 2024-11-03 96, 2024-11-04 128',
    );
  });

  test('an answer says how it was read', async () => {
    const { result } = await run({ dimensions: ['region'], period: '2024-02', top: 2 });
    expect(result.columns[1]).toMatchObject({ name: 'revenue', unit: 'EUR' });
    expect(result.reading).toMatch(
      /^Metric: revenue \(EUR\) by region\. Filters: status = PAID\. Period: 2024-02-01 to 2024-02-29 \(UTC\)\..* top 2 by revenue .* 2 rows, queried at 20/,
    );
  });

  test('a count of nothing is no data, with the dates that have some', async () => {
    const { result, noData } = await run({ metrics: ['placed'], period: '2022' });
    expect(result.rows).toEqual([[null]]);
    expect(noData).toContain('2023-02-28 to 2025-02-28');
  });

  test.each([
    [{ joins: [{ table: 'tags', match: { sale_id: 'id' } }] }, 'could count a row more than once'],
    [{ joins: [{ table: 'buyers', match: { id: 'status' } }] }, 'matches a number with text'],
    [{ metrics: { credit: { aggregate: 'sum', column: 'buyers.credit' } } }, 'would be multiplied'],
    [{ time: { column: 'amount' } }, 'holds neither dates nor times'],
    [{ where: { amount: 'much' } }, '"much" is not a number'],
  ])('a definition with %j is refused', async (change, message) => {
    const definition = { ...sales, ...change };
    await expect(bus.request(checkReport, { access, definition })).rejects.toMatchObject({
      message: expect.stringContaining(message),
      issues: expect.arrayContaining([
        expect.objectContaining({ path: expect.arrayContaining(['definition']) }),
      ]),
    });
  });

  test('a draft passes the check, and runs', async () => {
    const { definition } = await bus.request(draftReport, { access, table: 'sales' });
    await bus.request(checkReport, { access, definition });
    expect(await rows({ metrics: ['amount'], period: '2023' }, definition)).toBe('30');
  });

  test('policies hold for rows, columns and the values that the reader knows', async () => {
    const policies = [
      { table: 'sales', hiddenColumns: ['amount'], rowFilter: 'buyer_id = 1', exemptRoles: [] },
      { table: 'buyers', hiddenColumns: [], rowFilter: 'region = :user.region', exemptRoles: [] },
    ];
    const east = await tool.grant(
      database.reader,
      { allowedTables, policies },
      { attributes: { region: 'East' } },
    );
    expect(await rows({ metrics: ['paid'], dimensions: ['region'] }, sales, east)).toBe('East 5');
    for (const request of [{ metrics: ['revenue'] }, { filters: { mean: { gt: 1 } } }]) {
      await expect(run(request, sales, east)).rejects.toMatchObject({ code: 'report_invalid' });
    }
    await expect(
      run({ metrics: ['paid'], filters: { region: 'West' } }, sales, east),
    ).rejects.toThrow(/Use one of: "East"\.$/);
    const scope = await getScope(sales, east);
    const { guidance } = await bus.request(readQuestion, {
      scope,
      question: 'paid for Kim',
      guide: true,
    });
    expect(guidance).toContain('did not understand “Kim”');
    expect(guidance).toContain('region (East)');
  });
});
