import { Alert } from '@mantine/core';
import type { ChartOption } from '@tallybus/contracts/chart';
import { ChartNoAxesColumn } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { Loading } from '../shell/states.tsx';
import { describeError } from '../texts/describe-error.ts';
import { useTexts } from './texts.ts';

export const loadCharts = () => import('./chart.tsx');
const Chart = lazy(loadCharts);

export const chartHeight = 360;

/** Draws a pure JSON option, or says in its place why it cannot. ECharts loads with the first. */
export function LazyChart({
  option,
  height = chartHeight,
}: {
  option: ChartOption;
  height?: number;
}): ReactNode {
  const t = useTexts();
  const title = (option.title as { text?: unknown } | undefined)?.text;
  return (
    <ErrorBoundary FallbackComponent={ChartError} resetKeys={[option]}>
      <Suspense fallback={<Loading height={height} />}>
        <div
          role="img"
          aria-label={title ? `${t.chart}: ${title}` : t.chart}
          style={{ height, overflow: 'hidden' }}
        >
          <Chart option={option} />
        </div>
      </Suspense>
    </ErrorBoundary>
  );
}

export function ChartError({ error }: { error: unknown }): ReactNode {
  return (
    <Alert color="yellow" icon={<ChartNoAxesColumn />} title={useTexts().chartFailed} p="sm">
      {describeError(error)}
    </Alert>
  );
}
