import { Button, NativeSelect, Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import { Panel, Split } from '../layout/panels.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { usePermission } from '../records/kind.ts';
import { RecordListPage } from '../records/record-list.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { CodeInput } from '../records/yaml-input.tsx';
import { sources, useSourceColumn, useSourceOptions } from '../sources/source.ts';
import { SqlResult, useSqlRun } from '../sources/sql-console.tsx';
import { type Example, examples } from './example.ts';
import { useExampleTexts } from './texts.ts';

export function ExampleList(): ReactNode {
  const { column, filter } = useSourceColumn();
  return (
    <RecordListPage
      kind={examples}
      subtitle={(example) => <code>{example.sql}</code>}
      filters={[filter]}
      columns={[column, useCommonColumns().updated]}
    />
  );
}

export function ExampleEditor({ form }: { form: RecordForm<Example> }): ReactNode {
  const t = useExampleTexts();
  const { dataSourceId, sql = '', question } = form.values;
  const run = useSqlRun(dataSourceId);
  const button = (
    <Button
      variant="default"
      disabled={!dataSourceId || !sql}
      loading={run.isPending}
      onClick={() => run.mutate(sql)}
    >
      {t.run}
    </Button>
  );
  const aside = usePermission(sources)('execute') && (
    <Panel title={t.check} hint={t.checkHint} action={button}>
      <SqlResult run={run} name={question || t.title} />
    </Panel>
  );
  return (
    <Split aside={aside}>
      <Form form={form}>
        <Panel>
          <NativeSelect {...form.choice('dataSourceId', useSourceOptions())} required />
          <Textarea {...form.text('question')} required autosize />
          <CodeInput {...form.text('sql')} required minRows={8} />
        </Panel>
      </Form>
    </Split>
  );
}
