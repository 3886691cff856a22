import { Alert, Button, Stack, Text, Title, VisuallyHidden } from '@mantine/core';
import { ArrowDown, Compass, WifiOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { client, isError, reconnecting } from '../api/client.ts';
import { useAction } from '../api/requests.ts';
import { useStore } from '../api/store.ts';
import { IconButton } from '../shell/icon-button.tsx';
import { Empty, Failed, Loading } from '../shell/states.tsx';
import { AppIcon } from './app-icon.tsx';
import classes from './chat.module.css';
import { Composer } from './composer.tsx';
import { ask, startConversation } from './live-turns.ts';
import { Suggestions, takesInputs } from './suggestions.tsx';
import { useTexts } from './texts.ts';
import type { Answerer } from './turn.ts';
import { TurnView } from './turn-view.tsx';
import { type ChatApp, getKey, useApps } from './use-apps.ts';
import { useStickToEnd } from './use-stick-to-end.ts';
import { useTurns } from './use-turns.ts';

interface ChatProps {
  /** Without one, the first question starts a conversation. */
  sessionId?: string;
  /** Takes over the new conversation. Without it, that carries on in place. */
  onStarted?(sessionId: string): void;
  /** Who answers at first, such as `agent:7` or `workflow:2`. */
  appKey?: string;
  /** For a pane that tries one agent: it has no picker, and leaves the focus where it is. */
  isFixed?: boolean;
  initialDraft?: string;
}

/** A conversation and its question box. It fills the height of its parent. */
export function Chat({
  sessionId: givenId,
  onStarted,
  appKey,
  isFixed,
  initialDraft = '',
}: ChatProps): ReactNode {
  const t = useTexts();
  const apps = useApps();
  const start = useAction(
    (input: Parameters<typeof startConversation>) => startConversation(...input),
    {
      onSuccess(id) {
        setDraft('');
        onStarted?.(id);
      },
    },
  );
  const sessionId = givenId ?? (onStarted ? undefined : start.data);
  const { turns, query, showEarlier } = useTurns(sessionId);
  const { scroller, isAtEnd, goToEnd } = useStickToEnd();
  const [draft, setDraft] = useState(initialDraft);
  const [picked, setPicked] = useState<string>();
  const isReconnecting = useStore(reconnecting);

  const last = turns.at(-1);
  const lastKey = last && getKey(last.answerer);
  const wanted = picked ?? lastKey ?? appKey;
  const app = apps.data?.find((it) => wanted === undefined || getKey(it) === wanted);
  const running = turns.find(({ status }) => status === 'running');
  const runId = running?.runId;
  const isLoaded = !sessionId || query.data !== undefined || turns.length > 0;

  function send(question: string, answerer: Answerer): void {
    goToEnd();
    if (sessionId) {
      setDraft('');
      ask(sessionId, question, answerer);
    } else if (!start.isPending && !start.isSuccess) start.mutate([question, answerer]);
  }

  if (!isLoaded && isError(query.error, 'not_found')) return <Missing />;
  return (
    <div className={classes.chat}>
      <section
        ref={scroller}
        className={classes.scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        aria-label={t.conversation}
        data-scroller
      >
        <div className={`${classes.column} ${classes.thread}`}>
          {showEarlier && (
            <Button
              variant="subtle"
              size="xs"
              mx="auto"
              loading={query.isFetching}
              onClick={showEarlier}
            >
              {t.showEarlier}
            </Button>
          )}
          {turns.map((turn) => (
            <TurnView key={turn.key} turn={turn} isLast={turn === last} />
          ))}
          {!isLoaded &&
            (query.error ? <Failed error={query.error} retry={query.refetch} /> : <Loading />)}
          {isLoaded && !last && app && (
            <Welcome
              app={app}
              onChoose={(question) => (takesInputs(app) ? setDraft(question) : send(question, app))}
            />
          )}
          {isLoaded &&
            !apps.data &&
            (apps.error ? (
              <Failed error={apps.error} retry={apps.refetch} />
            ) : (
              !last && <Loading />
            ))}
        </div>
      </section>
      <div className={`${classes.column} ${classes.foot}`}>
        {!isAtEnd && last && (
          <IconButton
            label={t.toLatest}
            className={classes.latest}
            variant="default"
            size="lg"
            radius="xl"
            onClick={goToEnd}
          >
            <ArrowDown />
          </IconButton>
        )}
        {isReconnecting && running && (
          <Alert color="yellow" icon={<WifiOff />} p="xs" mb="xs">
            {t.reconnecting}
          </Alert>
        )}
        {isLoaded && (
          <Composer
            draft={draft}
            onDraft={setDraft}
            app={app}
            last={wanted === lastKey ? last?.answerer : undefined}
            apps={isFixed ? undefined : apps.data}
            takesFocus={!isFixed}
            onPick={setPicked}
            isBusy={running !== undefined || start.isPending}
            onSend={send}
            onStop={runId ? () => client.cancel(runId) : undefined}
          />
        )}
      </div>
      <VisuallyHidden role="status">
        {running ? t.working : last?.startedAt && last.status === 'completed' && t.answered}
      </VisuallyHidden>
    </div>
  );
}

function Missing(): ReactNode {
  const t = useTexts();
  return (
    <Empty icon={<Compass />} title={t.missing} hint={t.missingHint}>
      <Button component={Link} to="/new" variant="default">
        {t.newChat}
      </Button>
    </Empty>
  );
}

function Welcome({ app, onChoose }: { app: ChatApp; onChoose(question: string): void }): ReactNode {
  const t = useTexts();
  return (
    <Stack align="center" gap="xs" m="auto" w={520} maw="100%">
      <AppIcon app={app} size={56} />
      <Title order={2} fz="h1" ta="center" mt={4}>
        {app.name}
      </Title>
      <Text c="dimmed" size="sm" ta="center" mb="md">
        {app.description ?? (app.kind === 'model' && t.plainChat)}
      </Text>
      <Suggestions app={app} most={6} onChoose={onChoose} />
    </Stack>
  );
}
