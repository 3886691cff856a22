import type { DataAccess } from '@tallybus/contracts/data-access';
import {
  checkReport,
  explainChange,
  type ReportScope,
  runReport,
} from '@tallybus/contracts/reports';
import { changeConfiguration } from '@tallybus/store/configuration';
import { reports } from '@tallybus/store/tables/reports';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type TestDatabase, testServers } from '../test-databases.ts';
import { TestTool } from '../test-tool.ts';

const tool = await TestTool.start();
afterAll(() => tool.stop());
const { bus, store } = tool.platform;

const lines = {
  table: 'items',
  joins: [{ table: 'carts', match: { id: 'cart_id' } }],
  metrics: {},
};

const valueCounts = { channel: 2, region: 5, product: 40 };
const dimensionNames = Object.keys(valueCounts);
const sales = {
  table: 'sales',
  time: { column: 'sold_on' },
  metrics: {
    revenue: { aggregate: 'sum', expression: 'cents / 100' },
    mean: { aggregate: 'average', column: 'cents' },
    placed: { aggregate: 'count' },
    large: { aggregate: 'count', where: { cents: { gte: 1000 } } },
    share: { aggregate: 'ratio', numerator: 'large', denominator: 'placed', percent: true },
    products: { aggregate: 'countDistinct', column: 'product' },
    largest: { aggregate: 'max', column: 'cents' },
  },
  dimensions: Object.fromEntries(dimensionNames.map((name) => [name, { column: name }])),
};

/** In each year from 2001, one value's amounts change in February. Both months have their own noise. */
const causes = Array.from({ length: 20 }, (_, index) => {
  const dimension = dimensionNames[index % 3];
  const value = (index * 7) % valueCounts[dimension];
  return { year: 2001 + index, dimension, value, factor: index % 2 ? 0.2 : 2.5 };
});
const noise = await fc.sample(fc.noBias(fc.integer({ min: 900, max: 1100 })), {
  seed: 1,
  numRuns: 16_000,
});
const salesRows = causes.flatMap(({ year, dimension, value, factor }) =>
  Array.from({ length: 800 }, (_, index) => {
    const month = index < 400 ? 1 : 2;
    const row = {
      channel: index % 2,
      region: Math.floor(index / 2) % 5,
      product: Math.floor(index / 10) % 40,
    };
    const cents = noise.pop() * (month === 2 && row[dimension] === value ? factor : 1);
    return `('${year}-0${month}-15', ${Object.values(row)}, ${Math.round(cents)})`;
  }),
);

const tables = `
  CREATE TABLE carts (id INT PRIMARY KEY, fee INT, rate DECIMAL(4, 2), note VARCHAR(9));
  INSERT INTO carts VALUES (1, 50, 2, 'a?'), (2, 70, 3, 'b');
  CREATE TABLE items (cart_id INT, quantity INT, cents INT, discount DECIMAL(3, 2), code VARCHAR(9));
  INSERT INTO items VALUES (1, 2, 150, 0.1, '7'), (1, 0, 199, 0, '8'), (2, 4, 250, 0.5, '9');
  CREATE TABLE sales (sold_on DATE, channel INT, region INT, product INT, cents INT);
  INSERT INTO sales VALUES ${salesRows},
    ('1999-01-01', 0, 0, 0, 100), ('1999-01-01', 1, 0, 0, 300),
    ('1999-02-01', 0, 0, 0, 100), ('1999-02-01', 1, NULL, 0, 300), ('1999-02-01', 1, 0, 0, 300), ('1999-02-01', 1, 0, 0, 300)`;

/** In units of 10^-15, so that sums are exact. */
function parseScaled(text) {
  const [whole, fraction = ''] = text.split('.');
  return BigInt(whole + fraction.padEnd(15, '0'));
}

describe.each(testServers.filter(({ available }) => available))('on $kind', ({ create }) => {
  let database: TestDatabase;
  let access: DataAccess;
  let salesScope: ReportScope;
  const allowedTables = ['carts', 'items', 'sales'];
  beforeAll(async () => {
    database = await create();
    await database.run(tables);
    access = await tool.grant(database.reader, { allowedTables });
    salesScope = await createScope(sales);
    return () => database.drop();
  });

  async function createScope(definition, as = access) {
    const [{ insertId }] = await changeConfiguration(store.db, as.tenantId, (db) =>
      db.insert(reports).values({ ...as, name: crypto.randomUUID(), definition }),
    );
    return { ...as, reportIds: [String(insertId)] };
  }
  const defineSum = (expression) => ({
    ...lines,
    metrics: { it: { aggregate: 'sum', expression } },
  });
  const explain = (request, scope = salesScope) =>
    bus.request(explainChange, { scope, request, language: 'en' });

  describe('an expression metric', () => {
    test.each([
      ['cents / 100', 5.99],
      ['quantity * cents * (1 - discount)', 770],
      ['cents / quantity', 137.5],
      ['(cents + 50) / (quantity / (1 + 1)) - 1', 348],
      ['items.quantity * carts.rate -- in euros', 16],
      ['quantity * (cents - carts.fee)', 920],
      ["CASE WHEN carts.note = 'a?' THEN (cents) ELSE 0 END", 349],
    ])('%s sums to %d', async (expression, expected) => {
      const scope = await createScope(defineSum(expression));
      const { result } = await bus.request(runReport, { scope, request: {}, language: 'en' });
      expect(Number(result.rows[0][0])).toBe(expected);
    });

    test.each([
      ['carts.fee / 100', 'would be multiplied'],
      ['cents - (carts.fee)', 'would be multiplied'],
      ['ROUND(cents * quantity + carts.fee, 2)', 'would be multiplied'],
      ['CASE WHEN quantity > 0 THEN carts.fee END', 'would be multiplied'],
      ['COALESCE(cents, carts.fee)', 'would be multiplied'],
      ['code * 2', '"code" is not a number'],
      ['cent / 100', 'has no column "cent"'],
      ['SUM(cents)', 'cannot have an aggregate'],
      ['(SELECT fee FROM carts)', 'cannot have a subquery'],
      ['cents * ?', 'cannot have a parameter'],
      ['cents) FROM items --', 'the end of the expression'],
      ['sleep(cents)', 'is not allowed'],
    ])('%s is refused', async (expression, message) => {
      const definition = defineSum(expression);
      await expect(bus.request(checkReport, { access, definition })).rejects.toThrow(message);
    });

    test('does not exist for a user from whom one of its columns is hidden', async () => {
      const policies = [{ table: 'items', hiddenColumns: ['discount'], exemptRoles: [] }];
      const restricted = await tool.grant(database.reader, { allowedTables, policies });
      const scope = await createScope(defineSum('cents * discount'), restricted);
      await expect(bus.request(runReport, { scope, request: {}, language: 'en' })).rejects.toThrow(
        'none of the metrics',
      );
    });
  });

  describe('the explanation of a change', () => {
    test('ranks each planted cause first', async () => {
      for (const { year, dimension, value } of causes) {
        const { contributions } = await explain({ period: `${year}-02` });
        expect(contributions[0], String(year)).toMatchObject({ dimension, value });
      }
    });

    test.each(['revenue', 'mean', 'share'])(
      'of %s sums exactly in each dimension',
      async (metric) => {
        const { change, current, previous, contributions, additive } = await explain({
          metric,
          period: '2003-02',
        });
        expect(additive).toBe(true);
        expect(parseScaled(change)).toBe(parseScaled(current) - parseScaled(previous));
        const sums = dimensionNames.map((name) =>
          contributions
            .filter(({ dimension }) => dimension === name)
            .reduce((sum, it) => sum + parseScaled(it.change), 0n),
        );
        expect(sums).toEqual(dimensionNames.map(() => parseScaled(change)));
        expect(contributions.filter((it) => it.isRemainder)).toMatchObject([
          { dimension: 'product' },
        ]);
      },
    );

    test('separates mix from rate', async () => {
      const explanation = await explain({ metric: 'mean', period: '1999-02' });
      expect(explanation).toMatchObject({ current: '250', previous: '200', change: '50' });
      expect(explanation.contributions.filter((it) => it.dimension === 'channel')).toMatchObject([
        { value: 0, change: '31.25', mix: '31.25', rate: '0' },
        { value: 1, change: '18.75', mix: '18.75', rate: '0' },
      ]);
    });

    test('says that a distinct count does not sum', async () => {
      const explanation = await explain({ metric: 'products', period: '1999-02' });
      expect(explanation).toMatchObject({ change: '0', additive: false });
    });

    test("reads only the user's rows, and sums exactly under a row cap", async () => {
      const policies = [
        { table: 'sales', hiddenColumns: ['region'], rowFilter: 'channel = 1', exemptRoles: [] },
      ];
      const restricted = await tool.grant(database.reader, { allowedTables, policies, maxRows: 1 });
      const scope = await createScope(sales, restricted);
      expect(await explain({ period: '1999-02' }, scope)).toMatchObject({
        change: '6',
        contributions: [
          { dimension: 'channel', value: 1, change: '6' },
          { dimension: 'product', value: 0, change: '6' },
        ],
      });
      const { contributions, change } = await explain({ period: '2003-02' }, scope);
      const [cause, remainder] = contributions;
      expect(cause).toMatchObject({ dimension: 'product', value: 14 });
      expect(parseScaled(cause.change) + parseScaled(remainder.change)).toBe(parseScaled(change));
    });

    test.each([
      [{ period: '1990-02' }, 'has no value to compare'],
      [{ metric: 'mean', period: '1999-01' }, 'has no value to compare'],
      [{ metric: 'largest', period: '1999-02' }, 'uses aggregate "max"'],
      [{ metric: 'profit', period: '1999-02' }, '"profit" is no metric'],
      [{ period: { from: '1999-02-01' } }, 'both its ends'],
    ])('is refused for %j', async (request, message) => {
      await expect(explain(request)).rejects.toThrow(message);
    });
  });
});
