import { Alert, Group, Text } from '@mantine/core';
import { CircleCheck, CircleX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRecordTexts } from '../records/texts.ts';

export function Caution({ children }: { children: ReactNode }): ReactNode {
  return (
    <Alert
      color="yellow"
      icon={<TriangleAlert />}
      p="sm"
      flex="none"
      style={{ overflowWrap: 'anywhere' }}
    >
      {children}
    </Alert>
  );
}

export function Hint({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  );
}

interface VerdictProps {
  success: boolean;
  title: string;
  children?: ReactNode;
}

/** The outcome of one check. */
export function Verdict({ success, title, children }: VerdictProps): ReactNode {
  const t = useRecordTexts();
  const Icon = success ? CircleCheck : CircleX;
  return (
    <Group gap="xs" wrap="nowrap" align="flex-start">
      <Icon
        role="img"
        aria-label={success ? t.passed : t.failed}
        color={`var(--mantine-color-${success ? 'teal-text' : 'error'})`}
      />
      <div style={{ overflowWrap: 'anywhere' }}>
        <Text size="sm" fw={550}>
          {title}
        </Text>
        <Hint>{children}</Hint>
      </div>
    </Group>
  );
}
