import {
  Button,
  CloseButton,
  FileButton,
  Group,
  Paper,
  Progress,
  Stack,
  Text,
} from '@mantine/core';
import { Upload } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { noticeEndedLogin } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { useShellTexts } from '../../shell/texts.ts';
import { describeError } from '../../texts/describe-error.ts';
import { Hint, Verdict } from '../layout/notes.tsx';
import { Lines } from '../layout/panels.tsx';
import { useDocumentTexts } from './document-texts.ts';
import { documents, knowledgeBases } from './knowledge.ts';
import { uploadFile } from './upload-file.ts';

/** The gateway's limit. Checking here spares the user the wait for its refusal. */
const megabytes = 10;

interface Sending {
  key: number;
  file: File;
  percent: number;
  fault?: string;
}

/** Sends files one by one. A file stays listed here until it has arrived, or with why it did not. */
export function Uploader({ baseId }: { baseId: string }): ReactNode {
  const [t, shell] = [useDocumentTexts(), useShellTexts()];
  const [sending, setSending] = useState<Sending[]>([]);
  const [isOver, setIsOver] = useState(false);
  const queue = useRef({ keys: 0, last: Promise.resolve() });
  const resetChooser = useRef<() => void>(null);
  const drop = (key: number): void => setSending((all) => all.filter((it) => it.key !== key));

  async function send({ key, file }: Sending): Promise<void> {
    const change = (more: Partial<Sending>): void =>
      setSending((all) => all.map((it) => (it.key === key ? { ...it, ...more } : it)));
    if (file.size > megabytes * 1024 ** 2) return change({ fault: t.tooLarge(megabytes) });
    try {
      await uploadFile(baseId, file, (percent) => change({ percent }));
      await refresh(documents.path, `${knowledgeBases.path}/list`);
      drop(key);
    } catch (error) {
      noticeEndedLogin(error);
      change({ fault: describeError(error) });
    }
  }

  function add(files: File[]): void {
    const added = files.map((file) => ({ key: queue.current.keys++, file, percent: 0 }));
    setSending((all) => [...all, ...added]);
    for (const one of added) queue.current.last = queue.current.last.then(() => send(one));
    resetChooser.current?.();
  }

  return (
    <Stack gap="xs">
      <Paper
        radius="lg"
        p="md"
        bd="1px dashed var(--mantine-color-default-border)"
        bg={isOver ? 'var(--mantine-primary-color-light)' : 'var(--app-sunken)'}
        onDragOver={(event) => {
          event.preventDefault();
          setIsOver(true);
        }}
        onDragLeave={() => setIsOver(false)}
        onDrop={(event) => {
          event.preventDefault();
          setIsOver(false);
          add([...event.dataTransfer.files]);
        }}
      >
        <Group>
          <FileButton multiple onChange={add} resetRef={resetChooser}>
            {(props) => (
              <Button {...props} leftSection={<Upload />}>
                {t.add}
              </Button>
            )}
          </FileButton>
          <Hint>{t.uploadHint(megabytes)}</Hint>
        </Group>
      </Paper>
      {sending.length > 0 && (
        <Lines role="status">
          {sending.map(({ key, file, percent, fault }) =>
            fault ? (
              <Group key={key} justify="space-between" wrap="nowrap">
                <Verdict success={false} title={file.name}>
                  {fault}
                </Verdict>
                <CloseButton aria-label={shell.close} onClick={() => drop(key)} />
              </Group>
            ) : (
              <Stack key={key} gap={6}>
                <Text size="sm">{file.name}</Text>
                <Progress size="sm" value={percent} aria-label={file.name} />
              </Stack>
            ),
          )}
        </Lines>
      )}
    </Stack>
  );
}
