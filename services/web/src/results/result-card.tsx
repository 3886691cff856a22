import { Alert, Box, Group, Paper, SegmentedControl } from '@mantine/core';
import type { ChartOption, ChartSpec } from '@tallybus/contracts/chart';
import type { ReportData } from '@tallybus/contracts/report-data';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Scissors } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { isError } from '../api/client.ts';
import { CodeBlock } from '../markdown/code-block.tsx';
import { Failed, Loading } from '../shell/states.tsx';
import { formatTime } from '../texts/format.ts';
import { guessSpec } from './chart-choices.ts';
import { ChartControls } from './chart-controls.tsx';
import { CheckSummary, ResultNotices } from './check-notes.tsx';
import { DownloadMenu } from './download-menu.tsx';
import { ChartError, chartHeight, LazyChart } from './lazy-chart.tsx';
import { chartQuery } from './queries.ts';
import classes from './result.module.css';
import { ResultTable } from './result-table.tsx';
import { useTexts } from './texts.ts';

type View = 'chart' | 'table' | 'sql';

interface ResultCardProps {
  /** A stored result, with all its rows. */
  result: ReportData;
  spec?: ChartSpec;
  /** Names downloads, unless the chart has a title. */
  name: string;
  heading?: ReactNode;
  /** More buttons, given the chart that is in view, if one is. */
  actions?(spec: ChartSpec | undefined): ReactNode;
}

/** A result as a chart, a table and SQL. Any other chart of it is bound with no model. */
export function ResultCard({
  result,
  spec: given,
  name,
  heading,
  actions,
}: ResultCardProps): ReactNode {
  const t = useTexts();
  const [chosenView, setView] = useState<View>();
  const [chosenSpec, setSpec] = useState<ChartSpec>();
  const [measure, setMeasure] = useState<string>();
  const base = useMemo(() => given ?? guessSpec(result, measure), [given, result, measure]);
  const spec = base && chosenSpec ? { ...chosenSpec, y: base.y } : base;
  const view =
    (spec || chosenView !== 'chart' ? chosenView : undefined) ?? (given ? 'chart' : 'table');
  const views = [
    ...(spec ? [{ value: 'chart' as const, label: t.chart }] : []),
    { value: 'table' as const, label: t.table },
    ...(result.sql ? [{ value: 'sql' as const, label: 'SQL' }] : []),
  ];

  return (
    <Paper withBorder className={classes.card}>
      {heading}
      <div className={classes.bar}>
        <SegmentedControl<View>
          size="xs"
          aria-label={t.view}
          data={views}
          value={view}
          onChange={setView}
        />
        {view === 'chart' && base && spec && (
          <ChartControls
            result={result}
            base={base}
            shown={spec}
            onChoose={setSpec}
            onMeasure={given ? undefined : setMeasure}
          />
        )}
        <Group gap={2} ml="auto" wrap="nowrap">
          {actions?.(view === 'table' ? undefined : view === 'chart' ? spec : given)}
          <DownloadMenu resultId={result.id} spec={spec} name={spec?.title || name} />
        </Group>
      </div>
      <ResultNotices result={result} />
      {result.truncated && (
        <Alert color="yellow" icon={<Scissors />} radius={0} py={8} px="sm" role="note">
          {t.cut(result.rowCount)}
        </Alert>
      )}
      {view === 'table' && <ResultTable result={result} />}
      {view !== 'table' && (
        <Box px={10} pb={10}>
          {view === 'sql' && <CodeBlock code={result.sql} language="sql" />}
          {view === 'chart' && spec && (
            <BoundChart
              resultId={result.id}
              spec={spec}
              isTitled={!heading || spec.title !== name}
            />
          )}
        </Box>
      )}
      <Notes result={result} />
    </Paper>
  );
}

function withoutTitle(option: ChartOption): ChartOption {
  return { ...option, title: { ...(option.title as object), text: '' } };
}

interface BoundChartProps {
  resultId: string;
  spec: ChartSpec;
  /** False where the card's heading says the same. */
  isTitled: boolean;
}

function BoundChart({ resultId, spec, isTitled }: BoundChartProps): ReactNode {
  const query = useQuery({
    ...chartQuery(resultId, spec),
    placeholderData: keepPreviousData,
    select: isTitled ? undefined : withoutTitle,
  });
  const height = spec.type === 'number' ? 70 + 96 * Math.ceil(spec.y.length / 2) : chartHeight;
  if (isError(query.error, 'chart_invalid')) return <ChartError error={query.error.message} />;
  if (query.error) return <Failed error={query.error} retry={query.refetch} />;
  return query.data ? (
    <LazyChart option={query.data} height={height} />
  ) : (
    <Loading height={height} />
  );
}

/** What the numbers cover. A report's reading already ends with its row count and time. */
function Notes({ result }: { result: ReportData }): ReactNode {
  const t = useTexts();
  const { reading, filters, rowCount, supplied, queriedAt } = result;
  const origin = supplied ? t.supplied : t.queried(formatTime(queriedAt));
  // A reading says nothing of the rows that a policy keeps back.
  const conditions = filters.filter((text) => !reading || text.startsWith('only the rows of '));
  return (
    <div className={classes.notes}>
      {reading && (
        <div>
          <b>{t.readAs}</b> {reading}
        </div>
      )}
      {conditions.length > 0 && (
        <div>
          <b>{t.conditions}</b> {conditions.join(' · ')}
        </div>
      )}
      <CheckSummary result={result} />
      {!reading && `${t.rows(rowCount)} · ${origin}`}
    </div>
  );
}
