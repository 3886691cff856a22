import { Skeleton } from '@mantine/core';
import type { ChartSpec } from '@tallybus/contracts/chart';
import type { ReportData } from '@tallybus/contracts/report-data';
import { useQuery } from '@tanstack/react-query';
import { BadgeCheck, Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../api/client.ts';
import { useAction } from '../api/requests.ts';
import { useCan } from '../login/me.ts';
import { IconButton } from '../shell/icon-button.tsx';
import { Loaded } from '../shell/states.tsx';
import { WhenNear } from '../shell/when-near.tsx';
import { chartHeight } from './lazy-chart.tsx';
import { resultQuery } from './queries.ts';
import { ResultCard } from './result-card.tsx';
import { tableHeight } from './result-table.tsx';
import { useTexts } from './texts.ts';

interface StoredResultProps {
  resultId: string;
  rowCount?: number;
  spec?: ChartSpec;
  /** The question that it answers. */
  question: string;
}

const barAndNotesHeight = 104;

/** A result in a conversation. It is fetched and drawn only once someone scrolls to it. */
export function StoredResult(props: StoredResultProps): ReactNode {
  const height =
    barAndNotesHeight + (props.spec ? chartHeight + 10 : tableHeight(props.rowCount ?? 0));
  const placeholder = <Skeleton h={height} radius="md" animate={false} opacity={0.4} />;
  return (
    <WhenNear placeholder={placeholder}>
      <FetchedResult {...props} placeholder={placeholder} />
    </WhenNear>
  );
}

function FetchedResult({
  resultId,
  spec,
  question,
  placeholder,
}: StoredResultProps & { placeholder: ReactNode }): ReactNode {
  return (
    <Loaded query={useQuery(resultQuery(resultId))} placeholder={placeholder}>
      {(result) => (
        <ResultCard
          result={result}
          spec={spec}
          name={question}
          actions={(shown) =>
            !result.supplied && <KeepButtons result={result} spec={shown} question={question} />
          }
        />
      )}
    </Loaded>
  );
}

function KeepButtons({
  result,
  spec,
  question,
}: {
  result: ReportData;
  spec?: ChartSpec;
  question: string;
}): ReactNode {
  const t = useTexts();
  const can = useCan();
  const title = [...(spec?.title || question).trim()].slice(0, 120).join('');
  const pin = useAction(
    () => client.call('POST', '/agent/pin', { resultId: result.id, spec, title }),
    {
      done: t.pinned,
      outdates: ['/agent/pin/list'],
    },
  );
  const keep = useAction(() => client.call('POST', `/agent/result/${result.id}/example`), {
    done: t.keptExample,
    outdates: ['/agent/example'],
  });
  return (
    <>
      {can('agent:example:add') && !result.reading && (
        <IconButton label={t.keepExample} loading={keep.isPending} onClick={() => keep.mutate()}>
          <BadgeCheck />
        </IconButton>
      )}
      {can('agent:pin:add') && (
        <IconButton label={t.pin} loading={pin.isPending} onClick={() => pin.mutate()}>
          <Pin />
        </IconButton>
      )}
    </>
  );
}
