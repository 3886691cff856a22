import { Box, Group, Paper, Title } from '@mantine/core';
import type { ChartSpec } from '@tallybus/contracts/chart';
import type { PinRecord, PinResult } from '@tallybus/gateway/api-types';
import { useQuery } from '@tanstack/react-query';
import { Pencil, PinOff, Save } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../api/client.ts';
import { editRecord } from '../api/edit-record.ts';
import { queryClient } from '../api/query-client.ts';
import { useAction } from '../api/requests.ts';
import { ChartError } from '../results/lazy-chart.tsx';
import { chartQuery } from '../results/queries.ts';
import { ResultCard } from '../results/result-card.tsx';
import { Confirm } from '../shell/confirm.tsx';
import { IconButton } from '../shell/icon-button.tsx';
import { RenameDialog } from '../shell/rename-dialog.tsx';
import { Failed, Loading } from '../shell/states.tsx';
import { useShellTexts } from '../shell/texts.ts';
import { WhenNear } from '../shell/when-near.tsx';
import { useTexts } from './texts.ts';

export type Pin = PinRecord;

export const pinsPath = '/agent/pin/list';
const outdates = [pinsPath];

export function PinCard({ pin }: { pin: Pin }): ReactNode {
  const heading = <Heading pin={pin} />;
  const waiting = (
    <Paper withBorder>
      {heading}
      <Loading height={pin.spec ? 460 : 240} />
    </Paper>
  );
  return (
    <section aria-label={pin.title} style={{ minWidth: 0 }}>
      <WhenNear placeholder={waiting}>
        <FreshResult pin={pin} heading={heading} waiting={waiting} />
      </WhenNear>
    </section>
  );
}

function FreshResult({
  pin,
  heading,
  waiting,
}: {
  pin: Pin;
  heading: ReactNode;
  waiting: ReactNode;
}): ReactNode {
  const t = useTexts();
  const path = `/agent/pin/${pin.id}/run`;
  const { data, error, refetch } = useQuery({
    queryKey: [path],
    async queryFn({ signal }) {
      const fresh = await client.call<PinResult>('POST', path, undefined, { signal });
      const { queryKey } = chartQuery(fresh.result.id, pin.spec ?? undefined);
      queryClient.setQueryData(queryKey, fresh.option);
      return fresh;
    },
    gcTime: 0,
    staleTime: 60_000,
  });
  const keep = useAction(
    (spec: ChartSpec | undefined) =>
      editRecord('/agent/pin', pin, { spec, clear: spec ? [] : ['spec'] }),
    {
      outdates: [pinsPath, path],
      done: t.keptView,
    },
  );

  // Rows from before a refusal are not left in view.
  if (error) {
    return (
      <Paper withBorder>
        {heading}
        <Box p={10}>
          <Failed error={error} retry={refetch} />
        </Box>
      </Paper>
    );
  }
  if (!data) return waiting;
  const spec = data.option && pin.spec ? pin.spec : undefined;
  const isPinned = (shown?: ChartSpec): boolean =>
    shown?.type === spec?.type && `${shown?.y}` === `${spec?.y}`;
  return (
    <ResultCard
      result={data.result}
      spec={spec}
      name={pin.title}
      heading={
        <>
          {heading}
          {data.chartError && (
            <Box px={10} pt={6}>
              <ChartError error={data.chartError} />
            </Box>
          )}
        </>
      }
      actions={(shown) =>
        !isPinned(shown) && (
          <IconButton
            label={t.keepView}
            loading={keep.isPending}
            onClick={() => keep.mutate(shown)}
          >
            <Save />
          </IconButton>
        )
      }
    />
  );
}

function Heading({ pin }: { pin: Pin }): ReactNode {
  const { id, title } = pin;
  const t = useTexts();
  const shell = useShellTexts();
  const [task, setTask] = useState<'rename' | 'unpin'>();
  const shared = { outdates, onClose: () => setTask(undefined) };
  return (
    <Group gap={2} wrap="nowrap" pt={10} pl={12} pr={10}>
      <Title order={2} fz="sm" flex={1} lineClamp={2}>
        {title}
      </Title>
      <IconButton label={shell.rename} onClick={() => setTask('rename')}>
        <Pencil />
      </IconButton>
      <IconButton label={t.unpin} onClick={() => setTask('unpin')}>
        <PinOff />
      </IconButton>
      {task === 'rename' && (
        <RenameDialog path="/agent/pin" record={pin} field="title" {...shared} />
      )}
      {task === 'unpin' && (
        <Confirm
          title={t.unpinTitle}
          verb={t.unpin}
          act={() => client.call('DELETE', `/agent/pin/${id}`)}
          {...shared}
        >
          {t.unpinHint(title)}
        </Confirm>
      )}
    </Group>
  );
}
