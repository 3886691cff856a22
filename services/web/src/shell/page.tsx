import { Container, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';

interface PageProps {
  title: string;
  description?: ReactNode;
  /** Buttons beside the title. */
  actions?: ReactNode;
  /** The greatest width, in pixels. */
  width?: number;
  children: ReactNode;
}

export function Page({
  title,
  description,
  actions,
  width = 1200,
  children,
}: PageProps): ReactNode {
  useDocumentTitle(`${title} · Tallybus`);
  return (
    <Container size={width} px={{ base: 'md', sm: 'xl' }} py={{ base: 'lg', sm: 'xl' }}>
      <Stack gap="lg">
        <Group justify="space-between" align="flex-start">
          <Stack gap={4} flex="1 1 240px" miw={0}>
            <Title order={1}>{title}</Title>
            {description && (
              <Text c="dimmed" size="sm">
                {description}
              </Text>
            )}
          </Stack>
          {actions && <Group gap="xs">{actions}</Group>}
        </Group>
        {children}
      </Stack>
    </Container>
  );
}
