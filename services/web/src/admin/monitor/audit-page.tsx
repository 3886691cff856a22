import { Badge, Drawer, Stack, Text } from '@mantine/core';
import type { FieldChange } from '@tallybus/contracts/audit';
import type { AuditEntry } from '@tallybus/gateway/api-types';
import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { CodeBlock } from '../../markdown/code-block.tsx';
import { Page } from '../../shell/page.tsx';
import { Empty } from '../../shell/states.tsx';
import { users } from '../access/user.ts';
import { Hint } from '../layout/notes.tsx';
import { ServerTime } from '../records/common-columns.tsx';
import { getOptions, useOptions } from '../records/kind.ts';
import { type Column, PagedTable } from '../records/paged-table.tsx';
import { useListing } from '../records/use-listing.ts';
import { AuditChanges } from './audit-changes.tsx';
import { useMonitorTexts } from './texts.ts';
import { useDetail } from './use-detail.tsx';

type Entry = AuditEntry & { detail: { changed?: string[]; changes?: Record<string, FieldChange> } };

const colours = { ok: 'gray', refused: 'yellow', failed: 'red' };

function getActor({ actorName, actorId, detail }: Entry): string {
  if (detail.by === 'settings') return useMonitorTexts.current().bySettings;
  return actorName ?? (actorId ? `#${actorId}` : '–');
}

export function AuditPage(): ReactNode {
  const t = useMonitorTexts();
  const { row: opened, drawer, link } = useDetail<Entry>();
  const { changed = [], changes = {}, ...otherDetail } = opened?.detail ?? {};
  const columns: Column<Entry>[] = [
    {
      heading: t.action,
      cell: (entry) => (
        <>
          {link(entry, entry.action)}
          <Text size="xs" c="dimmed" lineClamp={1} maw={520}>
            {String(entry.detail.name ?? entry.detail.sql ?? entry.target)}
          </Text>
        </>
      ),
    },
    { heading: t.user, cell: getActor },
    {
      heading: t.outcome,
      cell: ({ outcome }) => <Badge color={colours[outcome]}>{t.outcomes[outcome]}</Badge>,
    },
    {
      heading: t.time,
      sortBy: 'createTime',
      isDetail: true,
      cell: (it) => <ServerTime time={it.createTime} />,
    },
  ];
  return (
    <Page title={t.audit} description={`${t.auditHint} ${t.visibilityRule}`} width={1400}>
      <PagedTable
        listing={useListing<Entry>('/monitor/audit')}
        columns={columns}
        empty={<Empty icon={<ScrollText />} title={t.noEntries} />}
        filters={[
          { name: 'action', label: t.action },
          { name: 'actorId', label: t.user, options: useOptions(users) },
          { name: 'outcome', label: t.outcome, options: getOptions(t.outcomes) },
          { name: 'from', label: t.from, isDay: true },
          { name: 'to', label: t.to, isDay: true },
        ]}
      />
      <Drawer {...drawer} title={opened?.action} size={760}>
        {opened && (
          <Stack gap="xs">
            <Hint>
              {[
                getActor(opened),
                opened.target,
                t.outcomes[opened.outcome],
                opened.createTime,
              ].join(' · ')}
            </Hint>
            <AuditChanges changed={changed} changes={changes} />
            <CodeBlock code={JSON.stringify(otherDetail, null, 2)} />
          </Stack>
        )}
      </Drawer>
    </Page>
  );
}
