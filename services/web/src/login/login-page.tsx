import {
  Anchor,
  Button,
  Center,
  Group,
  Paper,
  PasswordInput,
  Stack,
  Text,
  TextInput,
  Title,
} from '@mantine/core';
import { useForm } from '@mantine/form';
import { useDocumentTitle } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { client, token } from '../api/client.ts';
import { useAction } from '../api/requests.ts';
import { savedStore } from '../api/store.ts';
import { Brand } from '../shell/brand.tsx';
import { LanguageChoice } from '../shell/preferences.tsx';
import { Failed } from '../shell/states.tsx';
import { SignOn } from './sign-on.tsx';
import { useTexts } from './texts.ts';

const lastTenant = savedStore('tenant');

interface LoginValues {
  username: string;
  password: string;
  tenantId: string;
}

async function logIn(values: LoginValues): Promise<void> {
  const tenantId = values.tenantId.trim();
  await client.login(values.username.trim(), values.password, tenantId);
  lastTenant.set(tenantId || null);
  token.set(client.token ?? null);
}

export default function LoginPage(): ReactNode {
  const t = useTexts();
  const [asksTenant, setAsksTenant] = useState(lastTenant.get() !== null);
  const form = useForm<LoginValues>({
    mode: 'uncontrolled',
    initialValues: { username: '', password: '', tenantId: lastTenant.get() ?? '' },
  });
  const login = useAction(logIn, { showsError: true });
  useDocumentTitle(`${t.logIn} · Tallybus`);

  return (
    <Center component="main" mih="100dvh" p="md" bg="var(--app-sunken)">
      <Stack w={400} maw="100%" gap="lg" align="center">
        <Brand size={36} />
        <Paper
          component="form"
          withBorder
          w="100%"
          p="xl"
          radius="lg"
          onSubmit={form.onSubmit((values) => login.mutate(values))}
        >
          <Stack>
            <div>
              <Title order={1}>{t.logIn}</Title>
              <Text c="dimmed" size="sm" mt={4}>
                {t.tagline}
              </Text>
            </div>
            <SignOn />
            <TextInput
              name="username"
              {...form.getInputProps('username')}
              label={t.userName}
              size="md"
              autoComplete="username"
              autoCapitalize="none"
              required
              withAsterisk={false}
              autoFocus
            />
            <PasswordInput
              name="password"
              {...form.getInputProps('password')}
              label={t.password}
              size="md"
              autoComplete="current-password"
              required
              withAsterisk={false}
            />
            {asksTenant && (
              <TextInput
                name="tenantId"
                {...form.getInputProps('tenantId')}
                label={t.tenant}
                description={t.tenantHint}
                size="md"
              />
            )}
            {login.error && <Failed error={login.error} />}
            <Button type="submit" size="md" mt={4} loading={login.isPending}>
              {t.logIn}
            </Button>
          </Stack>
        </Paper>
        <Group justify={asksTenant ? 'flex-end' : 'space-between'} w="100%" px={4}>
          {!asksTenant && (
            <Anchor component="button" type="button" size="sm" onClick={() => setAsksTenant(true)}>
              {t.otherTenant}
            </Anchor>
          )}
          <LanguageChoice />
        </Group>
      </Stack>
    </Center>
  );
}
