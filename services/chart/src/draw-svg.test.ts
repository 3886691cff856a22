import { expect, test } from 'vitest';
import { bindPicture } from './bind-option.ts';
import { drawSvg } from './draw-svg.ts';
import { sampleResult } from './sample-result.ts';

const columns = ['k:text', 's:text', 'n:integer', 'v:integer'];
const draw = (spec, rows) =>
  drawSvg(bindPicture({ y: ['v'], ...spec }, sampleResult(columns, rows)));
const specs = [
  { type: 'bar', x: 'k' },
  { type: 'area', x: 'k' },
  { type: 'pie', x: 'k' },
  { type: 'heatmap', x: 'k', series: 's' },
  { type: 'scatter', x: 'n', label: 'k' },
];

test.each(specs)('text stays text in a $type', (spec) => {
  const svg = draw({ ...spec, title: '<b>\u0001' }, [['{a|b}{c}$&<i>', 's', 1, 2]]);
  expect(svg).toContain('>{a|b}{c}$&amp;&lt;i&gt;<');
  expect(svg).toContain('&lt;b&gt;\ufffd');
});

test.each(specs.slice(0, 4))('a $type prints no wrong digits', (spec) => {
  expect(draw(spec, [['a', 's', 1, '12345']])).toMatch(/12,?345/);
  const svg = draw(spec, [['a', 's', 1, '2033735037361704962']]);
  expect(svg.replaceAll(',', '')).not.toContain('20337350373617');
  expect(svg).toContain('approximately');
});

test.each(['bar', 'line'])('a %s groups the digits of a value, and keeps its decimals', (type) => {
  const svg = draw({ type, x: 'k' }, [
    ['a', 's', 1, '-1234567.12345'],
    ['b', 's', 1, null],
  ]);
  expect(svg).toContain('>-1,234,567.12345<');
  expect(svg).not.toContain('null');
});

test('a number keeps every digit', () => {
  const svg = draw({ type: 'number' }, [['a', 's', 1, '2033735037361704962']]);
  expect(svg).toContain('2,033,735,037,361,704,962');
});
