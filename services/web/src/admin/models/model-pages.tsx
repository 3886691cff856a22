import { Checkbox, NativeSelect, Textarea, TextInput } from '@mantine/core';
import type { ProviderOption } from '@tallybus/gateway/api-types';
import type { ReactNode } from 'react';
import { useGet } from '../../api/requests.ts';
import { Pair, Panel, Split } from '../layout/panels.tsx';
import { TryPanel } from '../layout/try-panel.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { getLabel, getOptions, usePermission } from '../records/kind.ts';
import { RecordListPage } from '../records/record-list.tsx';
import { SecretInput } from '../records/secret-input.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { YamlInput } from '../records/yaml-input.tsx';
import { type Model, models } from './model.ts';
import { ModelNameInput } from './model-name-input.tsx';
import { ModelTest } from './model-test.tsx';
import { useModelTexts } from './texts.ts';

const protocolOptions = getOptions({
  'chat-completions': 'OpenAI Chat Completions',
  responses: 'OpenAI Responses',
  anthropic: 'Anthropic Messages',
  ollama: 'Ollama',
});

function useProviderOptions(): ProviderOption[] {
  const enabled = usePermission(models)('list');
  const path = `${models.path}/providerOptions`;
  return useGet<ProviderOption[]>(path, undefined, { enabled, staleTime: 0 }).data ?? [];
}

export function ModelList(): ReactNode {
  const t = useModelTexts();
  const [categories, offered] = [getOptions(t.categories), useProviderOptions()];
  return (
    <RecordListPage
      kind={models}
      subtitle={(model) => model.modelDescribe}
      filters={[{ name: 'category', label: t.use, options: categories }]}
      columns={[
        {
          heading: t.use,
          sortBy: 'category',
          cell: ({ category }) => getLabel(categories, category) ?? category,
        },
        {
          heading: t.fields.providerCode[0],
          isDetail: true,
          cell: ({ providerCode }) => getLabel(offered, providerCode) ?? providerCode,
        },
        { heading: t.fields.apiHost[0], isDetail: true, cell: (model) => model.apiHost },
        useCommonColumns().updated,
      ]}
    />
  );
}

/** What it takes to reach a model. */
export function ModelConnection({ form }: { form: RecordForm<Model> }): ReactNode {
  const t = useModelTexts();
  const offered = useProviderOptions();
  const getHost = (code?: string) => offered.find(({ value }) => value === code)?.apiHost ?? '';

  function chooseProvider(providerCode: string): void {
    const { apiHost, providerCode: before } = form.values;
    const isOwnAddress = apiHost && apiHost !== getHost(before);
    form.set({ providerCode, ...(!isOwnAddress && { apiHost: getHost(providerCode) }) });
  }

  return (
    <>
      <NativeSelect
        {...form.choice(
          'providerCode',
          offered.map(({ value, label }) => ({ value, label })),
        )}
        onChange={(event) => chooseProvider(event.currentTarget.value)}
      />
      <TextInput
        {...form.text('apiHost')}
        required
        inputMode="url"
        placeholder="https://llm.example.com/v1"
      />
      <SecretInput form={form} field="apiKey" />
      <ModelNameInput form={form} />
      {form.values.category === 'chat' && (
        <Pair>
          <NativeSelect {...form.choice('protocol', protocolOptions, t.automaticProtocol)} />
          <TextInput {...form.number('contextTokens')} />
        </Pair>
      )}
    </>
  );
}

function HeadersInput({ form }: { form: RecordForm<Model> }): ReactNode {
  const t = useModelTexts();
  const { headers } = form.values;
  const isStored = form.stored?.hasHeaders;
  const isRemoved = Boolean(headers && Object.keys(headers).length === 0);
  return (
    <>
      {/* Emptying the text keeps the stored headers. Only the checkbox removes them. */}
      <YamlInput
        {...form.whole('headers')}
        onChange={(value) => form.whole('headers').onChange(value ?? undefined)}
        placeholder={isStored ? t.headersKept : 'X-Team: analytics'}
      />
      {isStored && (
        <Checkbox
          size="xs"
          label={t.removeHeaders}
          checked={isRemoved}
          onChange={() => form.set({ headers: isRemoved ? undefined : {} })}
        />
      )}
    </>
  );
}

export function ModelEditor({ form }: { form: RecordForm<Model> }): ReactNode {
  const t = useModelTexts();
  const test = usePermission(models)('test') && (
    <TryPanel form={form} title={t.test} hint={t.testHint}>
      {({ id }) => <ModelTest id={id} />}
    </TryPanel>
  );
  return (
    <Split aside={test}>
      <Form form={form}>
        <Panel title={t.connection}>
          <ModelConnection form={form} />
          <Pair>
            <NativeSelect {...form.choice('category', getOptions(t.categories))} />
            {form.values.category === 'vector' && <TextInput {...form.number('modelDimension')} />}
          </Pair>
        </Panel>
        <Panel title={t.more}>
          <TextInput {...form.text('modelDescribe')} />
          <YamlInput {...form.whole('extraBody')} hasQuantities placeholder="temperature: 0" />
          <HeadersInput form={form} />
          <Textarea {...form.text('remark')} autosize minRows={2} />
        </Panel>
      </Form>
    </Split>
  );
}
