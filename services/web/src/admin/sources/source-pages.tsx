import { Autocomplete, Button, Switch, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Loaded } from '../../shell/states.tsx';
import { PageTabs } from '../layout/page-tabs.tsx';
import { Pair, Panel, Split } from '../layout/panels.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { usePermission } from '../records/kind.ts';
import { RecordListPage } from '../records/record-list.tsx';
import { SecretInput } from '../records/secret-input.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { Descriptions } from './descriptions.tsx';
import { Policies } from './policies.tsx';
import { PolicyPreview } from './policy-preview.tsx';
import { type CatalogueTable, type Source, sources, useCatalogue } from './source.ts';
import { SourceFindings, useSourceTest } from './source-test.tsx';
import { SqlConsole } from './sql-console.tsx';
import { TablePicker } from './table-picker.tsx';
import { useSourceTexts } from './texts.ts';

type Props = { form: RecordForm<Source> };

export function SourceList(): ReactNode {
  const t = useSourceTexts();
  return (
    <RecordListPage
      kind={sources}
      subtitle={(source) => source.url}
      columns={[
        { heading: t.tables, isNumber: true, cell: (source) => source.allowedTables.length },
        { heading: t.policies, isNumber: true, isDetail: true, cell: (it) => it.policies.length },
        useCommonColumns().updated,
      ]}
    />
  );
}

const zones = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])];

/** What it takes to reach a database. */
export function SourceConnection({ form }: Props): ReactNode {
  const t = useSourceTexts();
  return (
    <>
      <Pair>
        <TextInput {...form.text('name')} required />
        <Autocomplete
          {...form.whole('timezone')}
          value={form.values.timezone ?? ''}
          placeholder={t.serverTimezone}
          data={zones}
          limit={6}
        />
      </Pair>
      <TextInput
        {...form.text('url')}
        required
        inputMode="url"
        placeholder="mysql://db.example.com:3306/shop"
      />
      <Pair>
        <TextInput {...form.text('username')} required autoComplete="off" />
        <SecretInput form={form} field="password" />
      </Pair>
    </>
  );
}

export function SourceEditor({ form }: Props): ReactNode {
  const t = useSourceTexts();
  const mayQuery = usePermission(sources)('execute');
  const { stored } = form;
  if (!stored) return <Settings form={form} />;
  const tables = <WithTables form={form} editor={TablePicker} />;
  const preview = form.maySave && <PolicyPreview form={form} />;
  const settings = { name: 'connection', label: t.connection, content: <Settings form={form} /> };
  return (
    <PageTabs
      tabs={[
        { name: 'tables', label: t.tables, content: tables },
        {
          name: 'policies',
          label: t.policies,
          content: <WithTables form={form} editor={Policies} aside={preview} />,
        },
        {
          name: 'descriptions',
          label: t.descriptions,
          content: <WithTables form={form} editor={Descriptions} />,
        },
        settings,
        mayQuery && { name: 'console', label: t.console, content: <SqlConsole source={stored} /> },
      ]}
    />
  );
}

interface WithTablesProps extends Props {
  editor(props: Props & { tables: CatalogueTable[] }): ReactNode;
  aside?: ReactNode;
}

function WithTables({ form, editor: Editor, aside }: WithTablesProps): ReactNode {
  return (
    <Loaded query={useCatalogue(form.stored?.id)}>
      {({ tables }) => (
        <Split aside={aside}>
          <Form form={form}>
            <Editor form={form} tables={tables} />
          </Form>
        </Split>
      )}
    </Loaded>
  );
}

function Settings({ form }: Props): ReactNode {
  const t = useSourceTexts();
  const { test, mayTest } = useSourceTest(form);
  const button = (
    <Button variant="default" loading={test.isPending} onClick={() => test.mutate()}>
      {t.runTest}
    </Button>
  );
  const aside = mayTest && (
    <Panel title={t.test} hint={t.testHint} action={button}>
      <SourceFindings test={test} />
    </Panel>
  );
  return (
    <Split aside={aside}>
      <Form form={form}>
        <Panel title={t.connection}>
          <SourceConnection form={form} />
        </Panel>
        <Panel title={t.limits}>
          <Pair>
            <TextInput {...form.number('maxRows')} />
            <TextInput {...form.number('exportMaxRows')} />
            <TextInput {...form.number('timeoutSeconds')} />
          </Pair>
          <Switch {...form.flag('sampleValues', true, false)} />
        </Panel>
      </Form>
    </Split>
  );
}
