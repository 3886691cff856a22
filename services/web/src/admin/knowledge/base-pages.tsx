import { Badge, NativeSelect, Switch, Textarea, TextInput } from '@mantine/core';
import type { ModelOption } from '@tallybus/gateway/api-types';
import type { ReactNode } from 'react';
import { useGet } from '../../api/requests.ts';
import { PageTabs } from '../layout/page-tabs.tsx';
import { Pair, Panel, Split } from '../layout/panels.tsx';
import { models } from '../models/model.ts';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { type Option, usePermission } from '../records/kind.ts';
import { RecordListPage } from '../records/record-list.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { DocumentList } from './document-list.tsx';
import { chunks, documents, type KnowledgeBase, knowledgeBases } from './knowledge.ts';
import { RetrievalTest } from './retrieval-test.tsx';
import { useBaseTexts } from './texts.ts';

export function BaseList(): ReactNode {
  const t = useBaseTexts();
  return (
    <RecordListPage
      kind={knowledgeBases}
      subtitle={(base) => base.description}
      columns={[
        { heading: t.documents, isNumber: true, cell: (base) => base.documentCount },
        {
          heading: t.fields.embeddingModel[0],
          isDetail: true,
          cell: (base) => base.embeddingModel ?? '–',
        },
        {
          heading: t.readers,
          isDetail: true,
          sortBy: 'share',
          cell: ({ share }) => <Badge color="gray">{share ? t.shared : t.private}</Badge>,
        },
        useCommonColumns().updated,
      ]}
    />
  );
}

export function BaseEditor({ form }: { form: RecordForm<KnowledgeBase> }): ReactNode {
  const t = useBaseTexts();
  const [mayList, maySearch] = [usePermission(documents)('list'), usePermission(chunks)('list')];
  const id = form.stored?.id;
  return (
    <PageTabs
      tabs={[
        id !== undefined &&
          mayList && {
            name: 'documents',
            label: t.documents,
            content: <DocumentList baseId={id} />,
          },
        id !== undefined &&
          maySearch && {
            name: 'search',
            label: t.retrieval,
            content: <RetrievalTest baseId={id} />,
          },
        { name: 'settings', label: t.settings, content: <Settings form={form} /> },
      ]}
    />
  );
}

/** A base names its models by name. */
function useModelNames(category: string): Option[] {
  const { data = [] } = useGet<ModelOption[]>(`${models.path}/modelList`, { category });
  return [...new Set(data.map((model) => model.modelName))].map((value) => ({
    value,
    label: value,
  }));
}

function Settings({ form }: { form: RecordForm<KnowledgeBase> }): ReactNode {
  const t = useBaseTexts();
  const [embedders, rerankers] = [useModelNames('vector'), useModelNames('rerank')];
  const { embeddingModel, enableHybrid, enableRerank } = form.values;
  return (
    <Split>
      <Form form={form}>
        <Panel>
          <TextInput {...form.text('name')} required />
          <TextInput {...form.text('description')} />
          <Switch {...form.flag('share', 1, 0)} />
          <Textarea {...form.text('remark')} autosize />
        </Panel>
        <Panel title={t.searching}>
          <NativeSelect {...form.choice('embeddingModel', embedders, t.wordsOnly)} />
          {embeddingModel && <Switch {...form.flag('enableHybrid', 1, 0)} />}
          <Pair>
            <TextInput {...form.number('retrieveLimit')} />
            {embeddingModel && <TextInput {...form.number('similarityThreshold')} />}
            {embeddingModel && enableHybrid === 1 && <TextInput {...form.number('hybridAlpha')} />}
          </Pair>
          <Switch {...form.flag('enableRerank', 1, 0)} />
          {enableRerank === 1 && (
            <Pair>
              <NativeSelect {...form.choice('rerankModel', rerankers)} required />
              <TextInput {...form.number('rerankTopN')} />
              <TextInput {...form.number('rerankScoreThreshold')} />
            </Pair>
          )}
        </Panel>
        <Panel title={t.chunking} hint={t.chunkingHint}>
          <Pair>
            <TextInput {...form.number('textBlockSize')} />
            <TextInput {...form.number('overlapChar')} />
            <TextInput {...form.text('separator')} />
          </Pair>
        </Panel>
      </Form>
    </Split>
  );
}
