import { Group, NativeSelect } from '@mantine/core';
import { restrictSpec } from '@tallybus/answer/chart-rules';
import type { ChartSpec } from '@tallybus/contracts/chart';
import type { ReportData } from '@tallybus/contracts/report-data';
import {
  ChartArea,
  ChartColumn,
  ChartLine,
  ChartPie,
  ChartScatter,
  Grid3x3,
  Hash,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../shell/icon-button.tsx';
import { getAlternatives, getMeasures } from './chart-choices.ts';
import classes from './result.module.css';
import { useTexts } from './texts.ts';

const icons: Record<ChartSpec['type'], ReactNode> = {
  bar: <ChartColumn />,
  line: <ChartLine />,
  area: <ChartArea />,
  pie: <ChartPie />,
  scatter: <ChartScatter />,
  heatmap: <Grid3x3 />,
  number: <Hash />,
};

interface ChartControlsProps {
  result: ReportData;
  /** What the other types are derived from, so that coming back to it loses nothing. */
  base: ChartSpec;
  shown: ChartSpec;
  onChoose(spec: ChartSpec): void;
  /** Given when no title or unit ties the chart to one column. */
  onMeasure?(name: string): void;
}

export function ChartControls({
  result,
  base,
  shown,
  onChoose,
  onMeasure,
}: ChartControlsProps): ReactNode {
  const t = useTexts();
  const alternatives = getAlternatives(base, result);
  const shownType = restrictSpec(shown, result).type;
  const measures = [...new Set(getMeasures(result))];
  if (alternatives.length < 2) return null;
  return (
    <Group gap={10} className={classes.controls}>
      <Group gap={2} role="group" aria-label={t.chartType} wrap="nowrap">
        {alternatives.map((spec) => {
          const { type } = restrictSpec(spec, result);
          const isShown = type === shownType;
          return (
            <IconButton
              key={type}
              label={t.types[type]}
              aria-pressed={isShown}
              variant={isShown ? 'light' : 'subtle'}
              color={isShown ? 'indigo' : 'gray'}
              onClick={() => onChoose(spec)}
            >
              {icons[type]}
            </IconButton>
          );
        })}
      </Group>
      {onMeasure && measures.length > 1 && (
        <NativeSelect
          size="xs"
          maw={180}
          aria-label={t.measure}
          data={measures}
          value={base.y[0]}
          onChange={(event) => onMeasure(event.currentTarget.value)}
        />
      )}
    </Group>
  );
}
