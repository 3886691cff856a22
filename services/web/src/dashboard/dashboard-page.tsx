import { Box, Button } from '@mantine/core';
import type { Page as Rows } from '@tallybus/client/client';
import { useIsFetching } from '@tanstack/react-query';
import { Pin as PinIcon, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { refresh } from '../api/query-client.ts';
import { useGet } from '../api/requests.ts';
import { Page } from '../shell/page.tsx';
import { Empty, Loaded } from '../shell/states.tsx';
import { type Pin, PinCard, pinsPath } from './pin-card.tsx';
import { useTexts } from './texts.ts';

const grid = {
  display: 'grid',
  gridTemplateColumns: 'repeat(auto-fill, minmax(min(100%, 440px), 1fr))',
  alignItems: 'start',
  gap: 16,
};

export default function DashboardPage(): ReactNode {
  const t = useTexts();
  const query = useGet<Rows<Pin>>(pinsPath);
  const isFetching =
    useIsFetching({ predicate: ({ queryKey }) => /^\/agent\/pin\/\d/.test(String(queryKey[0])) }) >
    0;
  const actions = !!query.data?.total && (
    <Button
      variant="default"
      leftSection={<RotateCw />}
      loading={isFetching}
      onClick={() => refresh('/agent/pin')}
    >
      {t.refresh}
    </Button>
  );
  return (
    <Page title={t.title} description={t.description} actions={actions} width={1500}>
      <Loaded query={query}>
        {({ rows }) =>
          rows.length === 0 ? (
            <Empty icon={<PinIcon />} title={t.none} hint={t.noneHint}>
              <Button component={Link} to="/">
                {t.ask}
              </Button>
            </Empty>
          ) : (
            <Box style={grid}>
              {rows.map((pin) => (
                <PinCard key={pin.id} pin={pin} />
              ))}
            </Box>
          )
        }
      </Loaded>
    </Page>
  );
}
