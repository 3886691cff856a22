import { expect, it } from 'vitest';
import { bindRowFilter } from './row-filter.ts';

const attributes = { regions: ['华东', "O'Hare"], none: [], level: 0, isBoss: true, id: 'forged' };
const bind = (filter: string, dialect: 'mysql' | 'postgres' = 'mysql') =>
  bindRowFilter({ filter, dialect, schema: 'shop', user: { id: '7', name: 'ann', attributes } });

it.each([
  ['region IN (:user.regions)', "region IN ('华东', 'O''Hare')"],
  ["region IN ('all', :user.regions)", "region IN ('all', '华东', 'O''Hare')"],
  ['region NOT IN (:user.none)', 'region NOT IN (NULL)'],
  ['owner = :user.id OR name = :user.name -- mine', "owner = '7' OR name = 'ann'"],
  ['code = :user.level AND :user.isBoss', "code = '0' AND '1'"],
  ["note = ':user.id'", "note = ':user.id'"],
])('binds %s', (filter, bound) => {
  expect(bind(filter)).toBe(bound);
});

it.each([
  'region = :user.missing',
  'NOT (region = :user.missing)',
  'region NOT IN (:user.missing)',
  'owner = :user.id OR region = :user.missing',
  'NOT EXISTS (SELECT 1 FROM bans WHERE region = :user.missing)',
  'region <> :user.constructor',
])('gives no rows for the missing attribute in %s', (filter) => {
  expect(bind(filter)).toBe('1 = 0');
});

it('qualifies every table, but not its own CTEs', () => {
  const filter =
    'id IN (WITH t AS (SELECT id FROM staff) SELECT id FROM t JOIN hr.teams USING (id))';
  expect(bind(filter)).toBe(filter.replace('staff', '`shop`.staff'));
  expect(bind(filter, 'postgres')).toBe(filter.replace('staff', '"shop".staff'));
});

it.each([
  ['', /ends too early/],
  ['1 = 1) OR (1 = 1', /end of the condition/],
  ['region = :user.missing; DROP TABLE orders', /Only one statement/],
  ['region = ?', /:user.id/],
  ['region = :region', /not valid SQL/],
  ['sleep(1) = 0', /sleep\(\) is not allowed/],
  ['region = :user.regions', /is a list/],
])('says what is wrong with %j', (filter, reason) => {
  expect(() => bind(filter)).toThrow(reason);
});
