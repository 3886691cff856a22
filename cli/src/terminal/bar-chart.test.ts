import { expect, test } from 'vitest';
import { barChartLines } from './bar-chart.ts';

function drawBars(spec, values) {
  const columns = [
    { name: 'k', type: 'text' },
    { name: 'orders', type: 'decimal' },
  ];
  const rows = values.map((value, index) => [`c${index}`, value]);
  const result = { columns, rows, rowCount: rows.length };
  const options = { width: 60, paint: (_, text) => text };
  return barChartLines({ type: 'bar', x: 'k', y: ['orders'], ...spec }, result, options);
}

test('plain values are not captioned as shares', () => {
  const lines = drawBars({ stacked: 'percent', title: 'Orders (%)', unit: '%' }, ['300', '100']);
  expect(lines[0]).toBe('orders');
  expect(lines.join('\n')).not.toContain('%');
});

test('NaN and Infinity are printed without a bar, and do not scale the others', () => {
  const [, infinite, notNumber, finite] = drawBars({}, ['Infinity', 'NaN', '2']);
  expect(infinite).toMatch(/Infinity │$/);
  expect(notNumber).toMatch(/NaN │$/);
  expect(finite).toMatch(/2 │█{20,}$/);
});
