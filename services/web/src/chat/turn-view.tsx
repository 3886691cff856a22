import { Alert, Group, Text } from '@mantine/core';
import { ClientError } from '@tallybus/client/client-error';
import type { AnswerPart } from '@tallybus/contracts/answer-parts';
import { Brain, EyeOff, Info, RotateCw } from 'lucide-react';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { StoredResult } from '../results/stored-result.tsx';
import { CopyButton, IconButton } from '../shell/icon-button.tsx';
import { Failed } from '../shell/states.tsx';
import { describeFailure } from '../texts/describe-error.ts';
import { formatDuration } from '../texts/format.ts';
import { ApprovalCard } from './approval-card.tsx';
import classes from './chat.module.css';
import { Fold } from './fold.tsx';
import { ask } from './live-turns.ts';
import { Prose } from './prose.tsx';
import { Citable, SourceList } from './sources.tsx';
import { Progress, Steps } from './steps.tsx';
import { useTexts } from './texts.ts';
import type { Turn } from './turn.ts';

export const TurnView = memo(function TurnView({
  turn,
  isLast,
}: {
  turn: Turn;
  isLast: boolean;
}): ReactNode {
  const t = useTexts();
  const inputs = Object.entries(turn.answerer.inputs ?? {});
  const parts = createElement(Fragment, null, ...turn.parts.map((part) => showPart(part, turn)));
  return (
    <article className={classes.turn} aria-busy={turn.status === 'running'}>
      <div className={classes.question}>
        {turn.question}
        {inputs.length > 0 && (
          <Text size="xs" c="dimmed">
            {inputs.map(([name, value]) => `${name}: ${value}`).join(' · ')}
          </Text>
        )}
      </div>
      {turn.reasoning && (
        <Fold icon={<Brain />} summary={t.reasoning}>
          <Text size="sm" c="dimmed" style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
            {turn.reasoning.trim()}
          </Text>
        </Fold>
      )}
      <Steps turn={turn} />
      {turn.approvals?.map((it) => it.verdict && <ApprovalCard key={it.callId} approval={it} />)}
      <Citable turn={turn}>{parts}</Citable>
      {turn.status === 'running' && <Progress turn={turn} />}
      {turn.approvals?.map((it) => !it.verdict && <ApprovalCard key={it.callId} approval={it} />)}
      {turn.status !== 'running' && <Ending turn={turn} isLast={isLast} />}
    </article>
  );
});

function showPart(part: AnswerPart, turn: Turn): ReactNode {
  switch (part.type) {
    case 'text':
      return <Prose text={part.text} numbers={part.numbers} />;
    case 'result':
      return <StoredResult {...part} question={turn.question} />;
    case 'sources':
      return <SourceList turn={turn} documents={part.documents} />;
    case 'notice':
      return (
        <Alert color="yellow" icon={<Info />} p="sm" role="note">
          {describeFailure(part)}
        </Alert>
      );
  }
}

function Ending({ turn, isLast }: { turn: Turn; isLast: boolean }): ReactNode {
  const t = useTexts();
  const { status, error, usage, durationMs, withheld } = turn;
  const askAgain = isLast ? () => ask(turn.sessionId, turn.question, turn.answerer) : undefined;
  const prose = turn.parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n');
  const facts = [
    durationMs != null && formatDuration(durationMs),
    usage && t.usage(usage.modelCalls, usage.inputTokens + usage.outputTokens),
  ];
  if (status === 'failed' && error && !withheld) {
    return <Failed error={new ClientError(error.code, error.message)} retry={askAgain} />;
  }
  return (
    <>
      {withheld && (
        <Alert color="gray" icon={<EyeOff />} p="sm" role="note">
          {t.withheld}
        </Alert>
      )}
      {status === 'cancelled' && (
        <Text size="sm" c="dimmed">
          {/* A longer message names the changes that tools had already made. */}
          {turn.steps.some(({ tools }) => tools?.some(({ readOnly }) => !readOnly))
            ? error?.message
            : t.stopped}
        </Text>
      )}
      <Group gap={2} mt={-6} mih={28}>
        {prose && <CopyButton text={prose} label={t.copyAnswer} />}
        {askAgain && (
          <IconButton label={t.askAgain} onClick={askAgain}>
            <RotateCw />
          </IconButton>
        )}
        <Text size="xs" c="dimmed" ml={4}>
          {facts.filter(Boolean).join(' · ')}
        </Text>
      </Group>
    </>
  );
}
