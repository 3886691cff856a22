import { Select } from '@mantine/core';
import type { Page as Rows } from '@tallybus/client/client';
import { type ReactNode, useState } from 'react';
import { useGet } from '../../api/requests.ts';
import { useMe } from '../../login/me.ts';
import { type ApiKey, ApiKeys, KeyRow } from '../../profile/api-keys.tsx';
import { Page } from '../../shell/page.tsx';
import { Loaded } from '../../shell/states.tsx';
import { Hint } from '../layout/notes.tsx';
import { Panel, Split } from '../layout/panels.tsx';
import { useOptions, usePermission } from '../records/kind.ts';
import { useUserTexts } from './texts.ts';
import { users } from './user.ts';

export function KeysPage(): ReactNode {
  const t = useUserTexts();
  const ownId = useMe().user.userId;
  const [userId, setUserId] = useState(ownId);
  const owners = useOptions(users);
  const mayChoose = usePermission(users)('edit') && owners.length > 1;
  return (
    <Page title={t.keys} description={t.keysHint} width={1400}>
      <Split>
        <Panel>
          {mayChoose && (
            <Select
              label={t.owner}
              searchable
              limit={100}
              allowDeselect={false}
              data={owners}
              value={userId}
              onChange={(id) => setUserId(id ?? ownId)}
            />
          )}
          {userId === ownId ? <ApiKeys /> : <UserKeys userId={userId} />}
        </Panel>
      </Split>
    </Page>
  );
}

/** Someone's keys, to be revoked. Only they can make one. */
export function UserKeys({ userId }: { userId: string }): ReactNode {
  const t = useUserTexts();
  return (
    <Loaded query={useGet<Rows<ApiKey>>('/system/apikey/list', { userId })}>
      {({ rows }) =>
        rows.length === 0 ? (
          <Hint>{t.noKeys}</Hint>
        ) : (
          rows.map((key) => <KeyRow key={key.id} apiKey={key} />)
        )
      }
    </Loaded>
  );
}
