import { Badge, Button, Progress, Stack, Text } from '@mantine/core';
import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { Confirm } from '../../shell/confirm.tsx';
import { IconButton } from '../../shell/icon-button.tsx';
import { formatCount } from '../../texts/format.ts';
import { usePermission } from '../records/kind.ts';
import { RecordList } from '../records/record-list.tsx';
import { useRecordTexts } from '../records/texts.ts';
import { useDocumentTexts } from './document-texts.ts';
import { chunks, documentStates, documents, type KnowledgeDocument } from './knowledge.ts';
import { Uploader } from './uploader.tsx';

const colours = { waiting: 'gray', parsing: 'indigo', done: 'teal', failed: 'red' };
const outdates = [documents.path, chunks.path];

export function DocumentList({ baseId }: { baseId: string }): ReactNode {
  const [t, common] = [useDocumentTexts(), useRecordTexts()];
  const may = usePermission(documents);
  const [toConfirm, setToConfirm] = useState<{ title: string; path: string }>();
  const post = (path: string) => client.call('POST', `${documents.path}/${path}`);
  const parse = useAction(post, { outdates });
  const states = documentStates.map((state, code) => ({
    value: String(code),
    label: t.states[state],
  }));

  function parseAgain({ id, name, fragmentCount }: KnowledgeDocument): void {
    if (fragmentCount === 0) parse.mutate(`parse/${id}`);
    else setToConfirm({ title: t.parseOne(name), path: `parse/${id}` });
  }

  return (
    <Stack>
      {may('add') && <Uploader baseId={baseId} />}
      <RecordList
        kind={documents}
        within={{ knowledgeId: baseId }}
        isBusy={({ status }) => status < documentStates.indexOf('done')}
        subtitle={({ failureReason }) =>
          failureReason && (
            <Text span inherit c="var(--mantine-color-error)">
              {failureReason}
            </Text>
          )
        }
        filters={[{ name: 'status', label: common.status, options: states }]}
        columns={[
          { heading: common.status, sortBy: 'status', cell: (it) => <State document={it} /> },
          {
            heading: t.chunks,
            isNumber: true,
            isDetail: true,
            cell: (it) => formatCount(it.fragmentCount),
          },
          {
            heading: t.size,
            sortBy: 'size',
            isNumber: true,
            isDetail: true,
            cell: ({ size }) => `${formatCount(Math.ceil(size / 1024))} KB`,
          },
        ]}
        actions={(document) =>
          may('edit') && (
            <IconButton label={t.parseOne(document.name)} onClick={() => parseAgain(document)}>
              <RefreshCw />
            </IconButton>
          )
        }
      />
      {may('edit') && (
        <Button
          variant="subtle"
          size="xs"
          mr="auto"
          leftSection={<RefreshCw />}
          onClick={() => setToConfirm({ title: t.parseAll, path: `reparse/knowledge/${baseId}` })}
        >
          {t.parseAll}
        </Button>
      )}
      {toConfirm && (
        <Confirm
          title={toConfirm.title}
          verb={t.parse}
          act={() => post(toConfirm.path)}
          outdates={outdates}
          onClose={() => setToConfirm(undefined)}
        >
          {t.parseHint}
        </Confirm>
      )}
    </Stack>
  );
}

function State({
  document: { status, progress, name },
}: {
  document: KnowledgeDocument;
}): ReactNode {
  const t = useDocumentTexts();
  const state = documentStates[status];
  return (
    <Stack gap={4} align="flex-start">
      <Badge color={colours[state]}>{t.states[state]}</Badge>
      {state === 'parsing' && <Progress size="xs" w={72} value={progress} aria-label={name} />}
    </Stack>
  );
}
