import { expect, test } from 'vitest';
import { getTerms } from './terms.ts';

test.each([
  ['Refunded CAFÉS', 'refunds cafe'],
  ['１２００ ＳＫＵ', '1200 sku'],
  ['1,200,000.50', '1200000.50'],
  ['100，200', '100 200'],
])('%s is found as %s', (saved, plain) => {
  expect(getTerms(saved)).toEqual(getTerms(plain));
});

test('Chinese is cut into characters and pairs, apart from the Latin in it', () => {
  expect(getTerms('华东区GMV')).toEqual(['华', '东', '华东', '区', '东区', 'gmv']);
});
