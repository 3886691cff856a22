import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isQuotedIn } from './quoted-in.ts';

const pairs = (values) =>
  Object.entries(values).map(([label, value]) => ({ labels: [label], values: [String(value)] }));

test.each([
  'Chart this: East 4,000.00, West 1200.5',
  'east: $4000; west: $1,200.50',
  'We sold 4000 in East, and 1200.5 in West',
  'East and West sold 4000 and 1200.5',
  '| region | orders | sales |\n| East | 3 | 4000 |\n| West | 2 | 1200.5 |',
  'region,orders,sales\nEast,300,4000\nWest,200,1200.5',
  '[{"region":"East","sales":4000},{"region":"West","sales":1200.5}]',
  '[{"sales":4000,"region":"East"},{"sales":1200.5,"region":"West"}]',
  'Ｅａｓｔ：４０００，Ｗｅｓｔ：１２００.５',
])('a true copy of %j passes, and a swapped or altered one does not', (text) => {
  expect(isQuotedIn(pairs({ East: 4000, West: 1200.5 }), [text])).toBe(true);
  expect(isQuotedIn(pairs({ East: 1200.5, West: 4000 }), [text])).toBe(false);
  expect(isQuotedIn(pairs({ East: 400, West: 1200.5 }), [text])).toBe(false);
  expect(isQuotedIn(pairs({ East: 4000, North: 1200.5 }), [text])).toBe(false);
});

test('digits in a label are not values, and a minus sign counts', () => {
  const text = '2026年7月 -30，2026年8月 45';
  expect(isQuotedIn(pairs({ '2026年7月': -30, '2026年8月': 45 }), [text])).toBe(true);
  expect(isQuotedIn(pairs({ '2026年7月': 30, '2026年8月': 45 }), [text])).toBe(false);
  expect(isQuotedIn(pairs({ '2026年7月': 2026, '2026年8月': 8 }), [text])).toBe(false);
});

test('a value belongs to all of its labels', () => {
  const text = 'East: Jan 1, Feb 2. West: Jan 3, Feb 4.';
  const claim = (region, month, value) => ({ labels: [region, month], values: [value] });
  const east = [claim('East', 'Jan', '1'), claim('East', 'Feb', '2')];
  expect(isQuotedIn([...east, claim('West', 'Jan', '3')], [text])).toBe(true);
  expect(isQuotedIn([...east, claim('West', 'Jan', '1')], [text])).toBe(false);
});

test('moving values between rows never passes', async () => {
  const values = fc.uniqueArray(fc.integer({ min: -5000, max: 5000 }), {
    minLength: 2,
    maxLength: 6,
  });
  const separator = fc.constantFrom(', ', '\n', '；', ' | ');
  const property = fc.property(values, separator, (numbers, between) => {
    const labels = ['华东', 'North', 'North East', 'a+b', 'Q1', 'Q10'].slice(0, numbers.length);
    const text = labels.map((label, index) => `${label} ${numbers[index]}`).join(between);
    const shifted = (by) =>
      labels.map((label, index) => ({
        labels: [label],
        values: [String(numbers[(index + by) % numbers.length])],
      }));
    expect(isQuotedIn(shifted(0), [text])).toBe(true);
    expect(isQuotedIn(shifted(1), [text])).toBe(false);
    expect(isQuotedIn(shifted(numbers.length - 1), [text])).toBe(false);
  });
  await fc.assert(property, { seed: 3 });
});
