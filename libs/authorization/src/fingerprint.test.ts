import { expect, test } from 'vitest';
import { createFingerprint, isAccessPreserved } from './fingerprint.ts';

const user = (attributes) => ({ id: '1', userName: 'ann', attributes });
const policies = (rest) => [{ table: 't', hiddenColumns: [], exemptRoles: [], ...rest }];

test.each([
  ['r IN (:user.r)', true],
  ['a = 1 AND (r in ( :user.r ) OR owner = :user.id)', true],
  ['id IN (SELECT id FROM c WHERE r IN (:user.r))', true],
  ['r NOT IN (:user.r)', false],
  ['NOT (r IN (:user.r))', false],
  ['!(r IN (:user.r))', false],
  ['(r IN (:user.r)) = 0', false],
  ['0 = (r IN (:user.r))', false],
  ['IF(r IN (:user.r), 0, 1)', false],
  ['id IN (SELECT MAX(id) FROM c WHERE r IN (:user.r))', false],
  ['r <> :user.r', false],
])('under %s, a longer list keeps a result: %s', (rowFilter, holds) => {
  const bound = policies({ rowFilter });
  const before = createFingerprint(bound, user({ r: ['a'] }));
  expect(isAccessPreserved(bound, user({ r: ['a'], other: 1 }), before)).toBe(true);
  expect(isAccessPreserved(bound, user({ r: ['a', 'b'] }), before)).toBe(holds);
  expect(isAccessPreserved(bound, user({ r: ['b'] }), before)).toBe(false);
  expect(isAccessPreserved(bound, user({}), before)).toBe(false);
});

test('hiding more or filtering anew withholds; hiding less does not', () => {
  const before = createFingerprint(policies({ hiddenColumns: ['salary', 'ssn'] }), user({}));
  const holds = (rest) => isAccessPreserved(policies(rest), user({}), before);
  expect(before).not.toContain('salary');
  expect(holds({ hiddenColumns: ['SALARY'] })).toBe(true);
  expect(holds({ hiddenColumns: ['salary', 'age'] })).toBe(false);
  expect(holds({ rowFilter: 'a = 1' })).toBe(false);
});
