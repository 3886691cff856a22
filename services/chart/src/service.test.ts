import { bindChart, renderChart } from '@tallybus/contracts/chart';
import { startTestPlatform } from '@tallybus/testing/test-platform';
import { expect, onTestFinished, test } from 'vitest';
import { sampleResult } from './sample-result.ts';
import { startChart } from './service.ts';

test('binds, draws and refuses through the bus', async () => {
  const { bus, stop } = await startTestPlatform();
  onTestFinished(stop);
  const service = await startChart({ bus });
  onTestFinished(() => service.stop());
  const spec = { type: 'bar', x: 'region', y: ['amount'] };
  const getResult = (region) =>
    sampleResult(['region:text', 'amount:decimal'], [[region, '4000.00']]);
  const result = getResult('华东');

  const { option } = await bus.request(bindChart, { spec, result });
  expect(option).toMatchObject({ xAxis: { data: ['华东'] }, series: [{ data: [4000] }] });

  const [east, west] = await Promise.all([
    bus.request(renderChart, { spec, result }),
    bus.request(renderChart, { spec, result: getResult('西部'), width: 400 }),
  ]);
  expect(east.svg).toMatch(/^<svg width="800".*华东/s);
  expect(west.svg).toMatch(/^<svg width="400".*西部/s);

  await expect(
    bus.request(bindChart, { spec: { ...spec, x: 'area' }, result }),
  ).rejects.toMatchObject({
    code: 'chart_invalid',
  });
});
