import { Anchor, Button, Center, Group, Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { type ReactNode, useEffect } from 'react';
import { Link, useNavigate, useParams, useSearchParams } from 'react-router';
import { client } from '../api/client.ts';
import { useAction, useGet } from '../api/requests.ts';
import { useMe } from '../login/me.ts';
import { Brand } from '../shell/brand.tsx';
import { Failed, Loaded } from '../shell/states.tsx';
import { useOauthTexts } from './texts.ts';

interface ConsentPrompt {
  clientName: string;
  clientHost: string | null;
  redirectTarget: string;
}

/** `/oauth/authorize` asks for consent. `/oauth/callback` finishes a tool's sign-in. */
export default function OauthPage(): ReactNode {
  const t = useOauthTexts();
  const isCallback = useParams().step === 'callback';
  const params = Object.fromEntries(useSearchParams()[0]);
  const title = isCallback ? t.toolSignIn : t.authorize;
  useDocumentTitle(`${title} · Tallybus`);
  return (
    <Center component="main" mih="100dvh" p="md" bg="var(--app-sunken)">
      <Stack w={460} maw="100%" gap="lg" align="center">
        <Brand size={36} />
        <Paper withBorder w="100%" p="xl" radius="lg" style={{ overflowWrap: 'anywhere' }}>
          <Stack>
            <Title order={1}>{title}</Title>
            {isCallback ? <ToolCallback params={params} /> : <Consent params={params} />}
          </Stack>
        </Paper>
      </Stack>
    </Center>
  );
}

function Consent({ params }: { params: Record<string, string> }): ReactNode {
  const t = useOauthTexts();
  const { userName } = useMe().user;
  const query = useGet<ConsentPrompt>('/oauth/consent', params);
  const decision = useAction(
    (approved: boolean) =>
      client.call<{ redirectUrl: string }>('POST', '/oauth/consent', { ...params, approved }),
    { onSuccess: ({ redirectUrl }) => location.replace(redirectUrl) },
  );
  const disabled = decision.isPending || decision.isSuccess;
  return (
    <Loaded query={query}>
      {({ clientName, clientHost, redirectTarget }) => (
        <>
          <Text>{t.request(clientName, userName)}</Text>
          <Text size="sm">{t.scope}</Text>
          <Paper p="sm" bg="var(--app-sunken)">
            <Text size="xs" c="dimmed">
              {t.target}
            </Text>
            <Text fw={600}>{redirectTarget}</Text>
          </Paper>
          <Text size="sm" c="dimmed">
            {clientHost ? t.publisher(clientHost) : t.unverified} {t.caution}
          </Text>
          <Group grow>
            <Button variant="default" disabled={disabled} onClick={() => decision.mutate(false)}>
              {t.deny}
            </Button>
            <Button disabled={disabled} onClick={() => decision.mutate(true)}>
              {t.allow}
            </Button>
          </Group>
        </>
      )}
    </Loaded>
  );
}

function ToolCallback({
  params: { state, code, iss, error: errorCode },
}: {
  params: Record<string, string>;
}): ReactNode {
  const t = useOauthTexts();
  const navigate = useNavigate();
  const { mutate, error } = useAction(
    () => client.call<{ id: string }>('POST', '/mcp/tool/oauth/callback', { state, code, iss }),
    {
      showsError: true,
      onSuccess: ({ id }) => void navigate(`/admin/tools/${id}`, { replace: true }),
    },
  );
  useEffect(() => {
    if (code) mutate();
  }, [code, mutate]);
  return (
    <>
      {!code && <Text>{t.denied(errorCode?.match(/^\w{1,50}$/)?.[0] ?? 'invalid_request')}</Text>}
      {error && <Failed error={error} />}
      <Anchor component={Link} to="/admin/tools">
        {t.backToTools}
      </Anchor>
    </>
  );
}
