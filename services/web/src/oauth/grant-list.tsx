import { Button, Group, Text } from '@mantine/core';
import type { Page } from '@tallybus/client/client';
import { type ReactNode, useState } from 'react';
import { client } from '../api/client.ts';
import { useGet } from '../api/requests.ts';
import { Confirm } from '../shell/confirm.tsx';
import { Loaded } from '../shell/states.tsx';
import { useOauthTexts } from './texts.ts';

type Grant = Record<'id' | 'clientName' | 'redirectTarget' | 'createTime', string>;

const path = '/oauth/grant';

export function GrantList(): ReactNode {
  const t = useOauthTexts();
  const query = useGet<Page<Grant>>(`${path}/list`);
  const [selected, setSelected] = useState<Grant>();
  return (
    <>
      {query.data?.total === 0 && (
        <Text size="sm" c="dimmed">
          {t.noGrants}
        </Text>
      )}
      <Loaded query={query}>
        {({ rows }) =>
          rows.map((grant) => (
            <Group key={grant.id} wrap="nowrap" justify="space-between">
              <div style={{ overflowWrap: 'anywhere' }}>
                <Text size="sm" fw={600}>
                  {grant.clientName}
                </Text>
                <Text size="xs" c="dimmed">
                  {grant.redirectTarget} · {grant.createTime.slice(0, 10)}
                </Text>
              </div>
              <Button variant="default" size="xs" flex="none" onClick={() => setSelected(grant)}>
                {t.revoke}
              </Button>
            </Group>
          ))
        }
      </Loaded>
      {selected && (
        <Confirm
          title={t.revokeTitle}
          verb={t.revoke}
          act={() => client.call('DELETE', `${path}/${selected.id}`)}
          outdates={[path]}
          onClose={() => setSelected(undefined)}
        >
          {t.revokeHint(selected.clientName)}
        </Confirm>
      )}
    </>
  );
}
