import { testServers } from '@tallybus/sql/guard/test-servers';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { createTestAccess, readTestCatalogue } from './test-access.ts';

const tableCount = 5;
const rowCount = 6;
const tableIndexes = [...Array(tableCount).keys()];
const tableIndex = fc.nat(tableCount - 1);

const referenceArbitrary = fc.record({
  ends: fc.tuple(tableIndex, tableIndex),
  // Most references point at a lower index, which gives chains and diamonds. The rest give cycles.
  isReversed: fc.nat(11).map((n) => n === 5),
  kind: fc.constantFrom('foreign_key', 'composite', 'column_name', 'configured', 'audit'),
  // `rowCount` is the id of no row.
  values: fc.array(fc.option(fc.nat(rowCount), { freq: 5 }), {
    minLength: rowCount,
    maxLength: rowCount,
  }),
});

const filters = {
  'score <> 0': ({ score }) => score !== null && score !== 0,
  'score IN (:user.scores) OR id = 1': ({ id, score }) => [1, 2].includes(score) || id === 1,
  'TABLE.id <> 2': ({ id }) => id !== 2,
  // Reads t0 unfiltered, whatever policies t0 has.
  'id IN (SELECT id + 1 FROM t0)': ({ id }) => id > 0,
};

const settingsArbitrary = fc.record({
  policies: fc.array(
    fc.record({
      table: fc.oneof(fc.nat(1), tableIndex),
      filter: fc.constantFrom(...Object.keys(filters)),
      exemptRoles: fc.subarray(['manager', 'auditor']),
    }),
    { minLength: 1, maxLength: 4 },
  ),
  overrides: fc.array(fc.constantFrom('none', 'none', 'none', 'on', 'on', 'off', 'disabled'), {
    minLength: 8,
    maxLength: 8,
  }),
  roles: fc.constantFrom([], [], ['manager']),
  unlistedTable: fc.nat(2 * tableCount),
});

const scenarioArbitrary = fc.record({
  references: fc.array(referenceArbitrary, { minLength: 3, maxLength: 8, size: 'max' }),
  scores: fc.array(fc.option(fc.nat(3), { freq: 10 }), { minLength: 30, maxLength: 30 }),
  settingsList: fc.array(settingsArbitrary, { minLength: 5, maxLength: 5 }),
});

function buildSchema({ references: generated, scores }) {
  const columnNames = new Set();
  const references = generated.flatMap(({ ends, isReversed, kind, values }, index) => {
    const [parent, child] = ends.toSorted((a, b) => (isReversed ? b - a : a - b));
    const column = { column_name: `t${parent}_id`, audit: 'created_by' }[kind] ?? `link${index}`;
    if (columnNames.has(`${child}.${column}`)) return [];
    columnNames.add(`${child}.${column}`);
    const [more, key] = kind === 'composite' ? [',tenant', ',tenant'] : ['', ''];
    const names = { from: `t${child}.${column}${more}`, to: `t${parent}.id${key}` };
    return { parent, child, column, kind, values, names };
  });
  const rows = tableIndexes.map((table) =>
    Array.from({ length: rowCount }, (_, id) => ({
      id,
      tenant: id === 5 ? 2 : 1,
      score: scores[table * rowCount + id],
    })),
  );
  return { references, rows };
}

function listStatements({ references, rows }) {
  const tables = tableIndexes.flatMap((table) => {
    const own = references.filter(({ child }) => child === table);
    const columns = own.map(({ column }) => `, ${column} INT`).join('');
    const values = rows[table].map(({ id, tenant, score }) =>
      [id, tenant, score, ...own.map(({ values }) => values[id])].map(String),
    );
    return [
      `CREATE TABLE t${table} (id INT PRIMARY KEY, tenant INT, score INT${columns}, UNIQUE (id, tenant))`,
      `INSERT INTO t${table} VALUES (${values.join('), (')})`,
    ];
  });
  const keys = references
    .filter(({ kind }) => ['foreign_key', 'composite', 'audit'].includes(kind))
    .map(({ child, parent, names }) => {
      const [from, to] = [names.from, names.to].map((name) => name.split('.')[1]);
      return `ALTER TABLE t${child} ADD FOREIGN KEY (${from}) REFERENCES t${parent} (${to})`;
    });
  return { tables, keys };
}

/** The documented rules, row by row, sharing no code with the product. */
function computeExpected({ references, rows }, { policies, overrides, roles }) {
  const active = references.filter(({ kind, parent, child }, index) => {
    if (overrides[index] !== 'none') return overrides[index] === 'on';
    return kind === 'configured' || (kind !== 'audit' && parent !== child);
  });
  const binding = policies.filter(
    ({ exemptRoles }) => !exemptRoles.some((it) => roles.includes(it)),
  );
  const listAncestors = (table) => {
    const found = new Set([table]);
    const ancestors = new Set();
    for (const current of found) {
      for (const { child, parent } of active) {
        if (child === current && parent !== child) found.add(parent) && ancestors.add(parent);
      }
    }
    return [...ancestors];
  };
  const isFiltered = (table) =>
    binding.some((policy) => [table, ...listAncestors(table)].includes(policy.table));
  const isWithheld = (table) =>
    [table, ...listAncestors(table)].some((it) => isFiltered(it) && listAncestors(it).includes(it));

  function isVisible(table, row, visiting = []) {
    if (visiting.includes(row)) return true;
    if (!binding.every((it) => it.table !== table || filters[it.filter](row))) return false;
    const filtered = active.filter(({ child, parent }) => child === table && isFiltered(parent));
    const others = filtered.filter(({ parent }) => parent !== table);
    if (others.length > 0 && others.every(({ values }) => values[row.id] === null)) return false;
    return filtered.every(({ parent, values, kind }) => {
      if (values[row.id] === null) return true;
      const parentRow = rows[parent][values[row.id]];
      if (!parentRow || (kind === 'composite' && parentRow.tenant !== row.tenant)) return false;
      return isVisible(parent, parentRow, [...visiting, row]);
    });
  }
  return tableIndexes.map((table) => ({
    isWithheld: isWithheld(table),
    inherits: listAncestors(table).some(isFiltered),
    hiddenIds: isWithheld(table)
      ? []
      : rows[table].filter((row) => !isVisible(table, row)).map(({ id }) => id),
  }));
}

function toSourceSettings({ references }, { policies, overrides, roles, unlistedTable }) {
  return {
    policies: policies.map(({ table, filter, exemptRoles }) => ({
      table: `t${table}`,
      rowFilter: filter.replace('TABLE', `t${table}`),
      exemptRoles,
    })),
    relationships: references.flatMap(({ names, kind }, index) => {
      const override = overrides[index];
      if (override === 'none' && kind !== 'configured') return [];
      return { ...names, enabled: override !== 'disabled', propagateFilters: override !== 'off' };
    }),
    allowedTables: tableIndexes.filter((it) => it !== unlistedTable).map((it) => `t${it}`),
    user: { roles, attributes: { scores: [1, 2] } },
  };
}

/** With and without a barrier, and with a table read twice. */
function listQueries(tables) {
  const [first, last] = [tables[0], tables.at(-1)];
  if (!first) return [];
  return [
    ...tables.map((table) => `SELECT id, score FROM ${table}`),
    `SELECT a.id, b.id FROM ${last} a LEFT JOIN ${last} b ON b.id = a.score WHERE a.id > 0`,
    `SELECT a.score, COUNT(b.id) FROM ${first} a JOIN ${last} b ON b.id = a.id GROUP BY a.score`,
    `SELECT id FROM ${first} WHERE id NOT IN (SELECT id FROM ${last} WHERE EXP(tenant) > 0)`,
  ];
}

for (const { server: name, open, isMissing } of testServers) {
  test.skipIf(isMissing)(
    `${name}: inherited filters give the rows of a copy with only the permitted data`,
    { timeout: 180_000 },
    async () => {
      const server = await open();
      onTestFinished(() => server.drop());
      const isPostgres = server.dialect === 'postgres';
      await server.direct(
        isPostgres ? 'SET session_replication_role = replica' : 'SET foreign_key_checks = 0',
      );
      const coverage = { withheld: 0, partlyInherited: 0 };

      async function compare(schema, catalogue, settings) {
        const expected = computeExpected(schema, settings);
        const sourceSettings = toSourceSettings(schema, settings);
        const access = createTestAccess(catalogue, sourceSettings);
        const tables = Object.groupBy(sourceSettings.allowedTables, (table) =>
          expected[table.slice(1)].isWithheld ? 'withheld' : 'readable',
        );
        expect(access.withheld.map(({ name }) => name)).toEqual(tables.withheld ?? []);
        coverage.withheld += access.withheld.length;
        coverage.partlyInherited += expected.filter(
          ({ inherits, hiddenIds }) => inherits && hiddenIds.length % rowCount > 0,
        ).length;

        const guardedRows = new Map();
        for (const sql of listQueries(tables.readable ?? [])) {
          guardedRows.set(sql, (await server.confined(await access.guard(sql))).rows.toSorted());
        }
        // The copy exists inside this transaction.
        await server.direct('BEGIN');
        try {
          for (const [table, { hiddenIds }] of expected.entries()) {
            await server.direct(`DELETE FROM t${table} WHERE id IN (${[-1, ...hiddenIds]})`);
          }
          for (const [sql, rows] of guardedRows) {
            expect(rows, sql).toEqual((await server.direct(sql)).rows.toSorted());
          }
        } finally {
          await server.direct('ROLLBACK');
        }
      }

      const property = fc.asyncProperty(scenarioArbitrary, async (scenario) => {
        const schema = buildSchema(scenario);
        const { tables, keys } = listStatements(schema);
        await server.direct(`DROP TABLE IF EXISTS ${tableIndexes.map((it) => `t${it}`)} CASCADE`);
        for (const statement of tables) await server.direct(statement);
        for (const statement of keys)
          await server.direct(statement + (isPostgres ? ' NOT VALID' : ''));
        const catalogue = await readTestCatalogue(server);
        for (const settings of scenario.settingsList) await compare(schema, catalogue, settings);
      });
      const numRuns = Number(process.env.TALLYBUS_TEST_PROPERTY_RUNS ?? 20);
      await fc.assert(property, { seed: 20270108, numRuns, endOnFailure: true });
      expect(coverage.withheld).toBeGreaterThan(0);
      expect(coverage.partlyInherited).toBeGreaterThan(numRuns);
    },
  );
}
