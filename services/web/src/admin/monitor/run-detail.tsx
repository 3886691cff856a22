import { Badge, Button, Code, Group, Stack, Text } from '@mantine/core';
import { ExternalLink, MessageSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useMe } from '../../login/me.ts';
import { CopyButton } from '../../shell/icon-button.tsx';
import { Failed } from '../../shell/states.tsx';
import { describeFailure } from '../../texts/describe-error.ts';
import { formatCount, formatDuration } from '../../texts/format.ts';
import { Caution, Hint } from '../layout/notes.tsx';
import { Figures } from './figures.tsx';
import { type Run, statusColours } from './run.ts';
import { StepTimeline } from './step-timeline.tsx';
import { useMonitorTexts } from './texts.ts';

export function RunDetail({ run }: { run: Run }): ReactNode {
  const t = useMonitorTexts();
  const { traceUrl } = useMe();
  const { question, status, usage, error, traceId, durationMs } = run;
  return (
    <Stack>
      <Stack gap={4} style={{ overflowWrap: 'anywhere' }}>
        <Text fw={550}>{question}</Text>
        <Group gap="xs">
          <Badge color={statusColours[status]}>{t.statuses[status]}</Badge>
          <Hint>
            {[run.userName, run.agentName, run.modelName, run.createTime]
              .filter(Boolean)
              .join(' · ')}
          </Hint>
        </Group>
      </Stack>
      <Figures
        figures={[
          [t.duration, durationMs === null ? '–' : formatDuration(durationMs)],
          [t.modelCalls, formatCount(usage.modelCalls)],
          [t.inputTokens, formatCount(usage.inputTokens)],
          [t.cachedInputTokens, formatCount(usage.cachedInputTokens)],
          [t.outputTokens, formatCount(usage.outputTokens)],
        ]}
      />
      {error && <Failed error={describeFailure({ message: error.code, ...error })} />}
      {run.withheld && <Caution>{t.withheld}</Caution>}
      <StepTimeline run={run} />
      {question === undefined && <Hint>{t.visibilityRule}</Hint>}
      <Group gap="xs">
        {question !== undefined && (
          <Button
            component={Link}
            to={`/c/${run.sessionId}`}
            variant="default"
            size="xs"
            leftSection={<MessageSquare />}
          >
            {t.conversation}
          </Button>
        )}
        {traceUrl && (
          <Button
            component="a"
            href={traceUrl.replaceAll('{traceId}', traceId)}
            target="_blank"
            rel="noreferrer"
            variant="default"
            size="xs"
            leftSection={<ExternalLink />}
          >
            {t.trace}
          </Button>
        )}
        <Group gap={4} wrap="nowrap">
          <Code title={t.traceId}>{traceId}</Code>
          <CopyButton text={traceId} label={t.copyTrace} />
        </Group>
      </Group>
    </Stack>
  );
}
