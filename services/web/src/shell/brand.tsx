import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import logo from './logo.svg';

export function Brand({ size = 26 }: { size?: number }): ReactNode {
  return (
    <Group gap={size * 0.35} wrap="nowrap">
      <img src={logo} alt="" width={size} height={size} />
      <Text span fw={700} fz={size * 0.68} lts="-0.01em">
        Tallybus
      </Text>
    </Group>
  );
}
