import { Alert, Button, Center, Group, Loader, Stack, Text, ThemeIcon } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeError } from '../texts/describe-error.ts';
import { useShellTexts } from './texts.ts';

export function Loading({ height = 160 }: { height?: number }): ReactNode {
  return (
    <Center h={height} role="status" aria-label={useShellTexts().loading}>
      <Loader size="sm" color="var(--mantine-color-dimmed)" />
    </Center>
  );
}

export function Failed({ error, retry }: { error: unknown; retry?: () => unknown }): ReactNode {
  const t = useShellTexts();
  return (
    <Alert color="red" icon={<CircleAlert />} p="sm" flex="none">
      <Group justify="space-between" gap="xs">
        <Text size="sm" flex="1 1 180px" style={{ overflowWrap: 'anywhere' }}>
          {describeError(error)}
        </Text>
        {retry && (
          <Button size="compact-xs" variant="default" onClick={() => retry()}>
            {t.tryAgain}
          </Button>
        )}
      </Group>
    </Alert>
  );
}

interface EmptyProps {
  icon: ReactNode;
  title: string;
  hint?: string;
  /** What to do about it, such as a button. */
  children?: ReactNode;
}

export function Empty({ icon, title, hint, children }: EmptyProps): ReactNode {
  return (
    <Stack align="center" ta="center" gap={6} py={56} px="md">
      <ThemeIcon variant="light" size={48} radius="xl" fz={20} mb={6}>
        {icon}
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      {hint && (
        <Text c="dimmed" size="sm" maw={420}>
          {hint}
        </Text>
      )}
      {children && <Group mt="sm">{children}</Group>}
    </Stack>
  );
}

interface LoadedProps<Data> {
  query: Pick<UseQueryResult<Data>, 'data' | 'error'> & { refetch(): unknown };
  /** Shown instead of a spinner, such as skeletons. */
  placeholder?: ReactNode;
  children(data: Data): ReactNode;
}

/** A query's data, or else that it is loading or why it failed. */
export function Loaded<Data>({ query, placeholder, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (query.error) return <Failed error={query.error} retry={query.refetch} />;
  return placeholder ?? <Loading />;
}
