import { Badge, Button, Code, Group, Paper, Stack, Text } from '@mantine/core';
import { ShieldAlert } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { client } from '../api/client.ts';
import { useAction } from '../api/requests.ts';
import { formatTime } from '../texts/format.ts';
import classes from './chat.module.css';
import { useTexts } from './texts.ts';
import type { Approval } from './turn.ts';

/** Shows the call's arguments whole, since they are what is being approved. */
export function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const t = useTexts();
  const { runId, callId, tool, verdict, expiresAt } = approval;
  const decide = useAction((approved: boolean) => client.approve(runId, callId, approved));
  const isDecided = decide.isPending || decide.isSuccess;
  return (
    <Paper
      component="section"
      aria-label={t.approvalTitle}
      withBorder
      p="md"
      style={verdict ? {} : { borderColor: 'var(--mantine-color-yellow-6)' }}
    >
      <Stack gap="sm">
        <Group gap="xs">
          <ShieldAlert />
          {verdict ? (
            <Badge color={verdict === 'approved' ? 'teal' : 'gray'}>{t.verdicts[verdict]}</Badge>
          ) : (
            <Text fw={600} size="sm">
              {t.approvalTitle}
            </Text>
          )}
          <Code style={{ overflowWrap: 'anywhere' }}>{tool}</Code>
        </Group>
        <dl className={classes.arguments}>
          {Object.entries(approval.arguments).map(([name, value]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{typeof value === 'string' ? value : JSON.stringify(value, null, 2)}</dd>
            </Fragment>
          ))}
        </dl>
        {!verdict && (
          <Group justify="flex-end" gap="xs">
            <Text size="xs" c="dimmed" flex="1 1 260px">
              {t.approvalHint(formatTime(expiresAt))}
            </Text>
            <Button variant="default" disabled={isDecided} onClick={() => decide.mutate(false)}>
              {t.decline}
            </Button>
            <Button disabled={isDecided} onClick={() => decide.mutate(true)}>
              {t.approve}
            </Button>
          </Group>
        )}
      </Stack>
    </Paper>
  );
}
