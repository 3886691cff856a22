import { ActionIcon, Button, Group, NativeSelect, Textarea } from '@mantine/core';
import type { maxQuestionLength } from '@tallybus/contracts/socket-frames';
import { ArrowUp, Brain, Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import classes from './chat.module.css';
import { useTexts } from './texts.ts';
import type { Answerer } from './turn.ts';
import { type ChatApp, getKey } from './use-apps.ts';
import { readInputs, WorkflowInputs } from './workflow-inputs.tsx';

/** The compiler keeps it equal to the gateway's, which cannot be imported without zod. */
const longest: typeof maxQuestionLength = 32_000;

interface ComposerProps {
  draft: string;
  onDraft(text: string): void;
  /** Absent if the conversation's app is gone. */
  app: ChatApp | undefined;
  /** What the app was last asked with. */
  last?: Answerer;
  /** Without them there is no picker. */
  apps?: ChatApp[];
  onPick(key: string): void;
  isBusy: boolean;
  takesFocus: boolean;
  onSend(question: string, answerer: Answerer): void;
  onStop?(): void;
}

export function Composer({
  draft,
  onDraft,
  app,
  last,
  apps,
  isBusy,
  takesFocus,
  ...on
}: ComposerProps): ReactNode {
  const t = useTexts();
  const [thinks, setThinks] = useState(false);
  const question = draft.trim() || (app?.kind === 'workflow' ? app.name : '');
  const isTooLong = question.length > longest;
  const canSend = app !== undefined && question !== '' && !isTooLong && !isBusy;
  const isTouch = matchMedia('(pointer: coarse)').matches;

  return (
    <form
      className={classes.composer}
      onSubmit={(event) => {
        event.preventDefault();
        if (!canSend) return;
        const inputs = app.fields && readInputs(app.fields, new FormData(event.currentTarget));
        on.onSend(question, { kind: app.kind, id: app.id, inputs, thinks });
      }}
    >
      {app?.fields && (
        <WorkflowInputs key={getKey(app)} fields={app.fields} values={last?.inputs} />
      )}
      <Textarea
        variant="unstyled"
        size="md"
        px={8}
        autosize
        maxRows={8}
        autoFocus={takesFocus && !isTouch}
        aria-label={t.question}
        placeholder={app?.kind === 'workflow' ? t.workflowPlaceholder : t.placeholder}
        error={isTooLong && t.tooLong(longest)}
        value={draft}
        onChange={(event) => onDraft(event.currentTarget.value)}
        onKeyDown={(event) => {
          // Enter also picks a word in an input method, where Safari gives only the key code 229.
          const isComposing = event.nativeEvent.isComposing || event.keyCode === 229;
          if (event.key !== 'Enter' || event.shiftKey || isComposing || isTouch) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
      <Group gap={6} wrap="nowrap">
        {apps && <AppPicker apps={apps} app={app} onPick={on.onPick} />}
        {app?.kind === 'model' && (
          <Button
            size="xs"
            fw={400}
            flex="none"
            variant={thinks ? 'light' : 'subtle'}
            color={thinks ? 'indigo' : 'gray'}
            aria-pressed={thinks}
            leftSection={<Brain />}
            onClick={() => setThinks(!thinks)}
          >
            {t.think}
          </Button>
        )}
        {on.onStop ? (
          <ActionIcon
            key="stop"
            aria-label={t.stop}
            variant="default"
            size="lg"
            radius="xl"
            ml="auto"
            fz={11}
            onClick={on.onStop}
          >
            <Square fill="currentColor" />
          </ActionIcon>
        ) : (
          <ActionIcon
            aria-label={t.send}
            type="submit"
            variant="filled"
            color="indigo"
            size="lg"
            radius="xl"
            ml="auto"
            fz="md"
            disabled={!canSend}
          >
            <ArrowUp />
          </ActionIcon>
        )}
      </Group>
    </form>
  );
}

function AppPicker({
  apps,
  app,
  onPick,
}: { apps: ChatApp[] } & Pick<ComposerProps, 'app' | 'onPick'>): ReactNode {
  const t = useTexts();
  const groups = (['agent', 'workflow', 'model'] as const).map((kind) => ({
    group: t.kinds[kind],
    items: apps
      .filter((it) => it.kind === kind)
      .map((it) => ({ value: getKey(it), label: it.name })),
  }));
  const gone = app ? [] : [{ value: '', label: t.unavailable, disabled: true }];
  return (
    <NativeSelect
      size="xs"
      variant="filled"
      maw={240}
      miw={0}
      aria-label={t.answeredBy}
      data={[...gone, ...groups.filter(({ items }) => items.length > 0)]}
      value={app ? getKey(app) : ''}
      onChange={(event) => onPick(event.currentTarget.value)}
    />
  );
}
