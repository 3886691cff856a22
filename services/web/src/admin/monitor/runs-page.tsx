import { Badge, Drawer, Text } from '@mantine/core';
import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCan } from '../../login/me.ts';
import { Page } from '../../shell/page.tsx';
import { Empty } from '../../shell/states.tsx';
import { formatCount, formatDuration } from '../../texts/format.ts';
import { users } from '../access/user.ts';
import { agents } from '../agents/agent.ts';
import { PageTabs } from '../layout/page-tabs.tsx';
import { ServerTime } from '../records/common-columns.tsx';
import { getOptions, useOptions } from '../records/kind.ts';
import { type Column, PagedTable } from '../records/paged-table.tsx';
import { useRecordTexts } from '../records/texts.ts';
import { useListing } from '../records/use-listing.ts';
import { type Run, statusColours } from './run.ts';
import { RunDetail } from './run-detail.tsx';
import { useMonitorTexts } from './texts.ts';
import { useDetail } from './use-detail.tsx';

export function RunsPage(): ReactNode {
  const t = useMonitorTexts();
  const can = useCan();
  return (
    <Page title={t.runs} description={`${t.runsHint} ${t.visibilityRule}`} width={1400}>
      <PageTabs
        tabs={[
          can('agent:run:list') && { name: 'mine', label: t.mine, content: <RunList isOwn /> },
          can('monitor:run:list') && { name: 'all', label: t.everyones, content: <RunList /> },
        ]}
      />
    </Page>
  );
}

function RunList({ isOwn }: { isOwn?: boolean }): ReactNode {
  const [t, common] = [useMonitorTexts(), useRecordTexts()];
  const listing = useListing<Run>(isOwn ? '/agent/run' : '/monitor/run', {
    isBusy: (run) => run.status === 'running',
  });
  const { row: opened, drawer, link } = useDetail<Run>();
  const run = listing.query.data?.rows.find(({ id }) => id === opened?.id) ?? opened;
  const askers = useOptions(users);

  const columns: Column<Run>[] = [
    {
      heading: isOwn ? t.question : t.user,
      cell: (row) => (
        <>
          {link(row, row.question || row.userName || row.id)}
          <Text size="xs" c="dimmed">
            {row.agentName ?? row.modelName}
          </Text>
        </>
      ),
    },
    {
      heading: common.status,
      cell: ({ status }) => <Badge color={statusColours[status]}>{t.statuses[status]}</Badge>,
    },
    {
      heading: t.duration,
      isNumber: true,
      isDetail: true,
      cell: ({ durationMs }) =>
        durationMs !== null && formatDuration(durationMs).replace(' ', '\u00a0'),
    },
    {
      heading: t.tokens,
      isNumber: true,
      isDetail: true,
      cell: ({ usage }) => formatCount(usage.inputTokens + usage.outputTokens),
    },
    {
      heading: t.time,
      sortBy: 'createTime',
      isDetail: true,
      cell: (row) => <ServerTime time={row.createTime} />,
    },
  ];

  return (
    <>
      <PagedTable
        listing={listing}
        columns={columns}
        empty={<Empty icon={<Activity />} title={t.noRuns} />}
        filters={[
          { name: 'status', label: common.status, options: getOptions(t.statuses) },
          { name: 'agentId', label: t.agent, options: useOptions(agents) },
          ...(isOwn ? [] : [{ name: 'userId', label: t.user, options: askers }]),
          { name: 'from', label: t.from, isDay: true },
          { name: 'to', label: t.to, isDay: true },
          { name: 'traceId', label: t.traceId },
        ]}
      />
      <Drawer {...drawer} title={t.run} size={680}>
        {run && <RunDetail key={run.id} run={run} />}
      </Drawer>
    </>
  );
}
