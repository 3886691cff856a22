import { Box, Paper } from '@mantine/core';
import type { ReactNode } from 'react';
import { Chat } from '../../chat/chat.tsx';
import type { Status, Stored } from '../records/kind.ts';
import { useRecordTexts } from '../records/texts.ts';
import { Panel } from './panels.tsx';

interface TryPanelProps<Row> {
  form: { stored: Row | undefined; isChanged: boolean };
  title?: string;
  hint?: string;
  children(stored: Row): ReactNode;
}

/** For whatever works on the saved record. A save starts it afresh. */
export function TryPanel<Row extends Stored>({
  form,
  title,
  hint,
  children,
}: TryPanelProps<Row>): ReactNode {
  const t = useRecordTexts();
  const { stored, isChanged } = form;
  return (
    <Panel
      key={JSON.stringify(stored)}
      title={title ?? t.tryIt}
      hint={!stored ? t.saveFirst : isChanged ? t.triesSaved : hint}
    >
      {stored && children(stored)}
    </Panel>
  );
}

interface TryChatProps {
  form: TryPanelProps<Stored & { status: Status }>['form'];
  app: 'agent' | 'workflow';
}

export function TryChat({ form, app }: TryChatProps): ReactNode {
  const t = useRecordTexts();
  return (
    <TryPanel form={form} hint={form.stored?.status === '1' ? t.enableFirst : undefined}>
      {({ id, status }) =>
        status === '0' && (
          <Box h="max(520px, 100dvh - 200px)" mx={{ base: -16, sm: -20 }} mb={-12}>
            <Chat appKey={`${app}:${id}`} isFixed />
          </Box>
        )
      }
    </TryPanel>
  );
}

export function ChatBox({ appKey }: { appKey: string }): ReactNode {
  return (
    <Paper withBorder radius="lg" h="max(560px, 100dvh - 205px)" style={{ overflow: 'hidden' }}>
      <Chat appKey={appKey} isFixed />
    </Paper>
  );
}
