import { Paper, SimpleGrid, Text } from '@mantine/core';
import type { ReactNode } from 'react';

export function Figures({ figures }: { figures: [label: string, value: string][] }): ReactNode {
  return (
    <SimpleGrid cols={{ base: 2, xs: 3, md: figures.length }} spacing="xs">
      {figures.map(([label, value]) => (
        <Paper key={label} withBorder radius="lg" px="md" py="sm">
          <Text size="xs" c="dimmed">
            {label}
          </Text>
          <Text fz="xl" fw={600}>
            {value}
          </Text>
        </Paper>
      ))}
    </SimpleGrid>
  );
}
