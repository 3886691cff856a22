import { Group, Loader, Stack, Text } from '@mantine/core';
import type { StepSummary } from '@tallybus/contracts/run-outcome';
import { Check, CircleMinus, CirclePause, CircleX, ListChecks, Scissors } from 'lucide-react';
import type { ReactNode } from 'react';
import { CodeBlock } from '../markdown/code-block.tsx';
import { describeFailure } from '../texts/describe-error.ts';
import { formatDuration } from '../texts/format.ts';
import { Fold } from './fold.tsx';
import { useTexts } from './texts.ts';
import type { Turn } from './turn.ts';

const speakers = ['ChitChatAgent', 'Supervisor'];
const spinner = <Loader size={16} />;
const icons = {
  running: spinner,
  completed: <Check color="var(--mantine-color-teal-text)" />,
  empty: <CircleMinus />,
  truncated: <Scissors />,
  failed: <CircleX color="var(--mantine-color-error)" />,
  cancelled: <CircleMinus />,
};

/** A reply in words shows itself. */
function shownSteps({ steps }: Turn): StepSummary[] {
  return steps.filter(({ agent }) => !speakers.includes(agent));
}

/** The steps that have ended. After the run they fold into one line. */
export function Steps({ turn }: { turn: Turn }): ReactNode {
  const t = useTexts();
  const isRunning = turn.status === 'running';
  const steps = shownSteps(turn).filter(({ status }) => status);
  const [first] = steps;
  if (!first) return null;
  const list = (
    <Stack gap={6}>
      {steps.map((step) => (
        <Step key={step.stepId} step={step} isDetailed={!isRunning} />
      ))}
    </Stack>
  );
  if (isRunning) return list;
  const summary =
    steps.length === 1 ? (usualName(first.agent) ?? first.agent) : t.steps(steps.length);
  return (
    <Fold icon={<ListChecks />} summary={summary}>
      {list}
    </Fold>
  );
}

/** What a run is doing now. It goes below the answer so far, which is where the reader is. */
export function Progress({ turn }: { turn: Turn }): ReactNode {
  const t = useTexts();
  if (turn.steps.every(({ status }) => status)) {
    return (
      <Group gap={6} c="dimmed" fz="sm" mih={24}>
        {spinner} {t.working}
      </Group>
    );
  }
  const isWaiting = turn.approvals?.some(({ verdict }) => !verdict);
  return shownSteps(turn).map(
    (step) =>
      !step.status && (
        <Step key={step.stepId} step={step} isDetailed={false} isWaiting={isWaiting} />
      ),
  );
}

/** A workflow's steps have labels of their author's instead. */
function usualName(agent: string): string | undefined {
  const { stepNames } = useTexts.current();
  return Object.hasOwn(stepNames, agent) ? stepNames[agent] : undefined;
}

function Step({
  step,
  isDetailed,
  isWaiting,
}: {
  step: StepSummary;
  isDetailed: boolean;
  isWaiting?: boolean;
}): ReactNode {
  const t = useTexts();
  const { agent, status = 'running', durationMs, tools = [], queries, error } = step;
  const name = usualName(agent);
  const isPaused = status === 'running' && isWaiting;
  const details = [
    isDetailed && name && agent,
    ...new Set(tools.map(({ tool }) => tool)),
    isPaused ? t.waiting : status !== 'completed' && status !== 'running' && t.stepStatuses[status],
    durationMs !== undefined && formatDuration(durationMs),
  ];
  return (
    <Stack gap={6}>
      <Group gap={6} fz="sm" mih={24}>
        {isPaused ? <CirclePause /> : icons[status]}
        {name ?? agent}
        <Text span size="xs" c="dimmed">
          {details.filter(Boolean).join(' · ')}
        </Text>
      </Group>
      {isDetailed && error && status === 'failed' && (
        <Text size="xs" c="dimmed" style={{ overflowWrap: 'anywhere' }}>
          {describeFailure(error)}
        </Text>
      )}
      {isDetailed &&
        queries.map(
          ({ resultId, sql }) => sql && <CodeBlock key={resultId} code={sql} language="sql" />,
        )}
    </Stack>
  );
}
