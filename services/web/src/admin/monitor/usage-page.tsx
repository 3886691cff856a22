import { SegmentedControl, SimpleGrid, Table } from '@mantine/core';
import type { Page as Rows } from '@tallybus/client/client';
import type { UsageRow } from '@tallybus/gateway/api-types';
import type { UseQueryResult } from '@tanstack/react-query';
import { ChartLine } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useGet } from '../../api/requests.ts';
import { LazyChart } from '../../results/lazy-chart.tsx';
import { Page } from '../../shell/page.tsx';
import { Empty, Loaded } from '../../shell/states.tsx';
import { formatCount } from '../../texts/format.ts';
import { Hint } from '../layout/notes.tsx';
import { Panel } from '../layout/panels.tsx';
import { Figures } from './figures.tsx';
import { useMonitorTexts } from './texts.ts';
import { dailyChart, daysAgo, daysFrom, type Measure } from './usage.ts';

const maxRanked = 20;

function useUsage(from: string, groupBy: string): UseQueryResult<Rows<UsageRow>> {
  return useGet<Rows<UsageRow>>('/monitor/usage/list', { from, groupBy });
}

export function UsagePage(): ReactNode {
  const t = useMonitorTexts();
  const [days, setDays] = useState('30');
  const from = daysAgo(Number(days) - 1);
  const periods = ['7', '30', '90'].map((value) => ({ value, label: t.days(value) }));
  return (
    <Page
      title={t.usage}
      description={t.usageHint}
      width={1400}
      actions={
        <SegmentedControl aria-label={t.period} data={periods} value={days} onChange={setDays} />
      }
    >
      <Loaded query={useUsage(from, 'day')}>
        {({ rows }) =>
          rows.length > 0 ? (
            <Usage from={from} rows={rows} />
          ) : (
            <Empty icon={<ChartLine />} title={t.noUsage} />
          )
        }
      </Loaded>
    </Page>
  );
}

function Usage({ from, rows }: { from: string; rows: UsageRow[] }): ReactNode {
  const t = useMonitorTexts();
  const total = (measure: Measure): string =>
    formatCount(rows.reduce((sum, row) => sum + row[measure], 0));
  const [runs, tokens] = useMemo(() => {
    const days = daysFrom(from, rows);
    return [
      dailyChart(days, rows, [['runs', t.runCount]]),
      dailyChart(days, rows, [
        ['inputTokens', t.inputTokens],
        ['outputTokens', t.outputTokens],
      ]),
    ] as const;
  }, [from, rows, t]);
  return (
    <>
      <Figures
        figures={[
          [t.runCount, total('runs')],
          [t.modelCalls, total('modelCalls')],
          [t.inputTokens, total('inputTokens')],
          [t.cachedInputTokens, total('cachedInputTokens')],
          [t.outputTokens, total('outputTokens')],
        ]}
      />
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Panel title={t.runsByDay}>
          <LazyChart option={runs} height={240} />
        </Panel>
        <Panel title={t.tokensByDay}>
          <LazyChart option={tokens} height={240} />
        </Panel>
        <Ranking from={from} by="agent" />
        <Ranking from={from} by="user" />
      </SimpleGrid>
    </>
  );
}

function Ranking({ from, by }: { from: string; by: 'agent' | 'user' }): ReactNode {
  const t = useMonitorTexts();
  const getTokens = (row: UsageRow): number => row.inputTokens + row.outputTokens;
  const table = ({ rows }: Rows<UsageRow>): ReactNode => (
    <>
      <Table tabularNums horizontalSpacing={4} borderColor="var(--app-line)">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>{t[by]}</Table.Th>
            <Table.Th ta="right">{t.runCount}</Table.Th>
            <Table.Th ta="right">{t.tokens}</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows
            .toSorted((one, other) => getTokens(other) - getTokens(one) || other.runs - one.runs)
            .slice(0, maxRanked)
            .map((row) => (
              <Table.Tr key={row[`${by}Id`]}>
                <Table.Td style={{ overflowWrap: 'anywhere' }}>
                  {row[`${by}Name`] ?? (row[`${by}Id`] ? t.deleted : t.plainChat)}
                </Table.Td>
                <Table.Td ta="right">{formatCount(row.runs)}</Table.Td>
                <Table.Td ta="right">{formatCount(getTokens(row))}</Table.Td>
              </Table.Tr>
            ))}
        </Table.Tbody>
      </Table>
      {rows.length > maxRanked && <Hint>{t.topOf(maxRanked, rows.length)}</Hint>}
    </>
  );
  return (
    <Panel title={t.by[by]}>
      <Loaded query={useUsage(from, by)}>{table}</Loaded>
    </Panel>
  );
}
