import { Badge, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Filter } from './filters.tsx';
import type { Stored } from './kind.ts';
import type { Column } from './paged-table.tsx';
import { useRecordTexts } from './texts.ts';

interface Common {
  status: Column<{ status: string }>;
  updated: Column<Stored>;
  statusFilter: Filter;
}

/** The columns and the filter that most kinds of record share. */
export function useCommonColumns([on, off]: [string, string] = ['0', '1']): Common {
  const t = useRecordTexts();
  return {
    status: {
      heading: t.status,
      sortBy: 'status',
      cell: ({ status }) => (
        <Badge color={status === on ? 'teal' : 'gray'}>
          {status === on ? t.enabled : t.disabled}
        </Badge>
      ),
    },
    updated: {
      heading: t.updated,
      sortBy: 'updateTime',
      isDetail: true,
      cell: ({ updateTime }) => <ServerTime time={updateTime?.slice(0, 16)} />,
    },
    statusFilter: {
      name: 'status',
      label: t.status,
      options: [
        { value: on, label: t.enabled },
        { value: off, label: t.disabled },
      ],
    },
  };
}

/** The API gives no zone with a time, so it is shown as it is. */
export function ServerTime({ time }: { time: string | undefined }): ReactNode {
  return (
    <Text span size="sm" c="dimmed" style={{ whiteSpace: 'nowrap' }}>
      {time}
    </Text>
  );
}
