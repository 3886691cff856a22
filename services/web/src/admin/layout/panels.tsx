import { Group, Paper, type PaperProps, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import classes from './layout.module.css';

interface PanelProps {
  title?: string;
  hint?: ReactNode;
  /** A button beside the title. */
  action?: ReactNode;
  children?: ReactNode;
}

export function Panel({ title, hint, action, children }: PanelProps): ReactNode {
  return (
    <Paper component="section" withBorder radius="lg" p={{ base: 'md', sm: 'lg' }} miw={0}>
      <Stack>
        {(title || hint) && (
          <Group justify="space-between" align="flex-start" gap="xs">
            <Stack gap={2} flex="1 1 180px" miw={0} style={{ overflowWrap: 'anywhere' }}>
              {title && (
                <Title order={2} fz="md">
                  {title}
                </Title>
              )}
              {hint && (
                <Text size="sm" c="dimmed">
                  {hint}
                </Text>
              )}
            </Stack>
            {action}
          </Group>
        )}
        {children}
      </Stack>
    </Paper>
  );
}

interface SplitProps {
  /** Beside the rest on a wide screen, and below it on a narrow one. */
  aside?: ReactNode;
  /** The aside stays in view. It must then fit the window. */
  isSticky?: boolean;
  children: ReactNode;
}

export function Split({ aside, isSticky, children }: SplitProps): ReactNode {
  return (
    <div className={classes.split}>
      {children}
      {aside && (
        <Stack className={`${classes.aside} ${isSticky ? classes.sticky : ''}`}>{aside}</Stack>
      )}
    </div>
  );
}

/** Fields side by side, where there is room. */
export function Pair({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.pair}>{children}</div>;
}

/** A box with a line between its children. */
export function Lines(props: PaperProps & { role?: string; children: ReactNode }): ReactNode {
  return <Paper withBorder className={classes.rows} {...props} />;
}
