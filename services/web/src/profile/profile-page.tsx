import { Paper, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { useCan, useMe } from '../login/me.ts';
import { GrantList } from '../oauth/grant-list.tsx';
import { useOauthTexts } from '../oauth/texts.ts';
import { Page } from '../shell/page.tsx';
import { ApiKeys } from './api-keys.tsx';
import { PasswordForm } from './password-form.tsx';
import { useTexts } from './texts.ts';

export default function ProfilePage(): ReactNode {
  const t = useTexts();
  const oauthTexts = useOauthTexts();
  const can = useCan();
  const { user, roles } = useMe();
  return (
    <Page title={t.title} description={t.loggedInAs(user.userName, roles)} width={820}>
      {can('system:apikey:list') && (
        <Section title={t.keys} hint={t.keysHint}>
          <ApiKeys />
        </Section>
      )}
      {can('system:apikey:list') && (
        <Section title={oauthTexts.grants} hint={oauthTexts.grantsHint}>
          <GrantList />
        </Section>
      )}
      <Section title={t.password} hint={user.sso ? t.providerKeeps : t.passwordHint}>
        {!user.sso && <PasswordForm />}
      </Section>
    </Page>
  );
}

function Section({
  title,
  hint,
  children,
}: {
  title: string;
  hint: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Paper component="section" withBorder radius="lg" p="lg">
      <Stack>
        <div>
          <Title order={2}>{title}</Title>
          <Text size="sm" c="dimmed">
            {hint}
          </Text>
        </div>
        {children}
      </Stack>
    </Paper>
  );
}
