import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAction } from '../api/requests.ts';
import { Failed } from './states.tsx';
import { useShellTexts } from './texts.ts';

interface ConfirmProps {
  title: string;
  /** What will be lost. */
  children: ReactNode;
  /** The button's text. The default is "Delete". */
  verb?: string;
  act(): Promise<unknown>;
  outdates?: string[];
  onClose(): void;
}

/** Asks before something that cannot be undone. It is open for as long as it is rendered. */
export function Confirm({
  title,
  children,
  verb,
  act,
  outdates,
  onClose,
}: ConfirmProps): ReactNode {
  const t = useShellTexts();
  const action = useAction(act, { outdates, showsError: true, onSuccess: onClose });
  return (
    <Modal opened onClose={onClose} title={title}>
      <Stack>
        <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
          {children}
        </Text>
        {action.error && <Failed error={action.error} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose} data-autofocus>
            {t.cancel}
          </Button>
          <Button color="red" loading={action.isPending} onClick={() => action.mutate()}>
            {verb ?? t.remove}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
