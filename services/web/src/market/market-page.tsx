import {
  Button,
  Group,
  Paper,
  Skeleton,
  Text,
  TextInput,
  Title,
  UnstyledButton,
} from '@mantine/core';
import { ChevronRight, DatabaseZap, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { useAction } from '../api/requests.ts';
import { AppIcon } from '../chat/app-icon.tsx';
import { startConversation } from '../chat/live-turns.ts';
import { Suggestions, takesInputs } from '../chat/suggestions.tsx';
import { type ChatApp, getKey, newChatPath, useApps } from '../chat/use-apps.ts';
import { useCan } from '../login/me.ts';
import { Page } from '../shell/page.tsx';
import { Empty, Loaded } from '../shell/states.tsx';
import classes from './market.module.css';
import { NoApps, setUpPath } from './no-apps.tsx';
import { useTexts } from './texts.ts';

const fewApps = 6;

export default function MarketPage(): ReactNode {
  const t = useTexts();
  const can = useCan();
  const query = useApps();
  const [search, setSearch] = useState('');
  const all = query.data ?? [];
  // All models share one card, and the picker chooses between them.
  const model = all.find(({ kind }) => kind === 'model');
  const apps = [
    ...all.filter(({ kind }) => kind !== 'model'),
    ...(model ? [{ ...model, name: t.plainChat, description: t.plainChatHint }] : []),
  ];
  const found = apps.filter(({ name, description }) =>
    `${name} ${description ?? ''}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const actions = (
    <>
      {apps.length > fewApps && (
        <TextInput
          type="search"
          aria-label={t.search}
          placeholder={t.search}
          leftSection={<Search />}
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      {apps.length > 0 && can('agent:datasource:add') && (
        <Button component={Link} to={setUpPath} variant="default" leftSection={<DatabaseZap />}>
          {t.ownData}
        </Button>
      )}
    </>
  );
  const skeletons = (
    <div className={classes.cards}>
      <Skeleton h={260} radius="lg" />
      <Skeleton h={260} radius="lg" />
    </div>
  );

  return (
    <Page title={t.title} description={t.description} actions={actions}>
      <Loaded query={query} placeholder={skeletons}>
        {() => {
          if (apps.length === 0) return <NoApps />;
          if (found.length === 0) return <Empty icon={<Search />} title={t.noMatch} />;
          return (
            <div className={classes.cards}>
              {found.map((app) => (
                <AppCard key={getKey(app)} app={app} />
              ))}
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}

function AppCard({ app }: { app: ChatApp }): ReactNode {
  const t = useTexts();
  const navigate = useNavigate();
  const start = useAction((question: string) => startConversation(question, app), {
    onSuccess: (sessionId) => navigate(`/c/${sessionId}`),
  });
  function choose(question: string): void {
    if (takesInputs(app)) void navigate(newChatPath(app, question));
    else if (!start.isPending) start.mutate(question);
  }
  return (
    <Paper withBorder radius="lg" className={classes.card}>
      <UnstyledButton component={Link} to={newChatPath(app)} className={classes.head}>
        <Group wrap="nowrap" gap="sm">
          <AppIcon app={app} />
          <div style={{ flex: 1 }}>
            <Title order={2} fz="md">
              {app.name}
            </Title>
            <Text size="xs" c="dimmed">
              {t.kinds[app.kind]}
            </Text>
          </div>
          <ChevronRight opacity={0.5} />
        </Group>
        <Text size="sm" c="dimmed" mt="sm" lineClamp={3}>
          {app.description}
        </Text>
      </UnstyledButton>
      <Suggestions app={app} most={3} onChoose={choose} />
    </Paper>
  );
}
