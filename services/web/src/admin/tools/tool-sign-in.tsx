import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useAction, useGet } from '../../api/requests.ts';
import { useOauthTexts } from '../../oauth/texts.ts';
import { Panel } from '../layout/panels.tsx';

export function ToolSignIn({ toolId, disabled }: { toolId: string; disabled: boolean }): ReactNode {
  const t = useOauthTexts();
  const path = `/mcp/tool/${toolId}/oauth`;
  const isSignedIn = useGet<{ signedIn: boolean }>(path).data?.signedIn;
  const signIn = useAction(() => client.call<{ authorizationUrl: string }>('POST', path), {
    onSuccess: ({ authorizationUrl }) => location.assign(authorizationUrl),
  });
  const signOut = useAction(() => client.call('DELETE', path), { outdates: [path] });
  const { mutate, isPending } = isSignedIn ? signOut : signIn;
  const button = (
    <Button variant="default" disabled={disabled} loading={isPending} onClick={() => mutate()}>
      {isSignedIn ? t.signOut : t.signIn}
    </Button>
  );
  return (
    <Panel title={t.toolSignIn} hint={isSignedIn ? t.signedIn : t.signedOut} action={button} />
  );
}
