import { useComputedColorScheme } from '@mantine/core';
import type { ChartOption } from '@tallybus/contracts/chart';
import { type ReactNode, useEffect, useRef } from 'react';
import { drawChart } from './draw-chart.ts';

export default function Chart({ option }: { option: ChartOption }): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const scheme = useComputedColorScheme('light', { getInitialValueInEffect: false });
  useEffect(() => drawChart(container.current as HTMLDivElement, option, scheme), [option, scheme]);
  return <div ref={container} style={{ height: '100%' }} />;
}
