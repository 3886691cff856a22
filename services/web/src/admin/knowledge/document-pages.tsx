import { Group, Stack, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Failed } from '../../shell/states.tsx';
import { PageTabs } from '../layout/page-tabs.tsx';
import { Panel, Split } from '../layout/panels.tsx';
import { Form } from '../records/form.tsx';
import { usePermission } from '../records/kind.ts';
import { AddButton, RecordList } from '../records/record-list.tsx';
import { RecordPage } from '../records/record-page.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { useChunkTexts, useDocumentTexts } from './document-texts.ts';
import {
  type Chunk,
  chunks,
  documents,
  type KnowledgeDocument,
  knowledgeBases,
  placeInDocument,
} from './knowledge.ts';

export function DocumentPage(): ReactNode {
  return (
    <RecordPage
      kind={documents}
      editor={DocumentEditor}
      parentOf={({ knowledgeId }) => `${knowledgeBases.page}/${knowledgeId}`}
    />
  );
}

function DocumentEditor({ form }: { form: RecordForm<KnowledgeDocument> }): ReactNode {
  const t = useDocumentTexts();
  const { id: docId = '', failureReason } = form.values;
  const list = (
    <Stack>
      {failureReason && <Failed error={failureReason} />}
      <RecordList
        kind={chunks}
        within={{ docId }}
        titleOf={placeInDocument}
        subtitle={(chunk) => chunk.content}
        columns={[]}
      />
      <Group>
        <AddButton kind={chunks} start={{ docId }} />
      </Group>
    </Stack>
  );
  const naming = (
    <Split>
      <Form form={form}>
        <TextInput {...form.text('name')} required />
      </Form>
    </Split>
  );
  return (
    <PageTabs
      tabs={[
        usePermission(chunks)('list') && { name: 'chunks', label: t.chunks, content: list },
        { name: 'name', label: t.rename, content: naming },
      ]}
    />
  );
}

export function ChunkPage(): ReactNode {
  const t = useChunkTexts();
  return (
    <RecordPage
      kind={chunks}
      editor={ChunkEditor}
      titleOf={({ idx }) => t.chunk(idx + 1)}
      parentOf={({ docId }) => `${documents.page}/${docId}`}
    />
  );
}

function ChunkEditor({ form }: { form: RecordForm<Chunk> }): ReactNode {
  return (
    <Split>
      <Form form={form}>
        <Panel>
          <Textarea {...form.text('content')} required autosize minRows={8} />
        </Panel>
      </Form>
    </Split>
  );
}
