import { Box, Button, Group, Stack, Text, Timeline } from '@mantine/core';
import { BadgeCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { useTexts as useChatTexts } from '../../chat/texts.ts';
import { CodeBlock } from '../../markdown/code-block.tsx';
import { Failed } from '../../shell/states.tsx';
import { describeFailure } from '../../texts/describe-error.ts';
import { formatDuration } from '../../texts/format.ts';
import { examples } from '../examples/example.ts';
import { Hint } from '../layout/notes.tsx';
import { usePermission } from '../records/kind.ts';
import { type Run, statusColours } from './run.ts';
import { useMonitorTexts } from './texts.ts';

type Step = Run['steps'][number];

export function StepTimeline({ run: { steps, status: runStatus } }: { run: Run }): ReactNode {
  const [t, { stepNames }] = [useMonitorTexts(), useChatTexts()];
  if (steps.length === 0) return <Hint>{runStatus === 'running' ? t.stepsLater : t.noSteps}</Hint>;
  const start = Math.min(...steps.map((step) => step.startedAt));
  const span = Math.max(1, ...steps.map((step) => step.startedAt + (step.durationMs ?? 0) - start));
  const share = (ms: number): string => `${(100 * ms) / span}%`;

  function item({
    stepId,
    agent,
    status = 'cancelled',
    startedAt,
    durationMs = 0,
    ...step
  }: Step): ReactNode {
    const name = Object.hasOwn(stepNames, agent) ? stepNames[agent] : undefined;
    const details = [
      name && agent,
      ...new Set(step.tools?.map(({ tool }) => tool)),
      t.stepStatuses[status],
      formatDuration(durationMs),
    ];
    return (
      <Timeline.Item key={stepId} title={name ?? agent} fz="sm">
        <Stack gap={6}>
          <Text size="xs" c="dimmed">
            {details.filter(Boolean).join(' · ')}
          </Text>
          <Box bg="var(--app-line)" bdrs={3} style={{ overflow: 'hidden' }}>
            <Box
              h={6}
              miw={4}
              bdrs={3}
              bg={`${statusColours[status]}.6`}
              ml={`min(${share(startedAt - start)}, 100% - 4px)`}
              w={share(durationMs)}
            />
          </Box>
          {step.error && <Failed error={describeFailure(step.error)} />}
          {step.queries?.map(
            (query) =>
              query.sql && (
                <Query
                  key={query.resultId}
                  query={query}
                  isGood={
                    runStatus === 'completed' && status === 'completed' && !query.intermediate
                  }
                />
              ),
          )}
        </Stack>
      </Timeline.Item>
    );
  }

  return (
    <Timeline bulletSize={12} lineWidth={2} my="xs">
      {steps.map(item)}
    </Timeline>
  );
}

function Query({
  query,
  isGood,
}: {
  query: NonNullable<Step['queries']>[number];
  isGood: boolean;
}): ReactNode {
  const t = useMonitorTexts();
  const mayKeep = usePermission(examples)('add');
  const keep = useAction(() => client.call('POST', `/agent/result/${query.resultId}/example`), {
    outdates: [examples.path],
  });
  return (
    <>
      <CodeBlock code={query.sql} language="sql" />
      <Group justify="space-between">
        <Text size="xs" c="dimmed">
          {t.rows(query.rowCount)}
        </Text>
        {isGood && mayKeep && (
          <Button
            variant="default"
            size="compact-xs"
            leftSection={<BadgeCheck />}
            loading={keep.isPending}
            disabled={keep.isSuccess}
            onClick={() => keep.mutate()}
          >
            {keep.isSuccess ? t.kept : t.keep}
          </Button>
        )}
      </Group>
    </>
  );
}
