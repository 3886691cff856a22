import { Button, Group, NativeSelect, Stack, Text, TextInput } from '@mantine/core';
import type { DiscoveredModel } from '@tallybus/gateway/api-types';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { Failed } from '../../shell/states.tsx';
import { createBody } from '../records/edit.ts';
import { usePermission } from '../records/kind.ts';
import type { RecordForm } from '../records/use-record-form.ts';
import { type Model, models } from './model.ts';
import { useModelTexts } from './texts.ts';

/** The model's name, typed or chosen from the endpoint's own list. */
export function ModelNameInput({ form }: { form: RecordForm<Model> }): ReactNode {
  const t = useModelTexts();
  const { apiHost, providerCode, protocol, apiKey, headers, modelName } = form.values;
  const request = { id: form.stored?.id, apiHost, providerCode, protocol, apiKey, headers };
  const discovery = useAction(
    (body: object) => client.call<DiscoveredModel[]>('POST', `${models.path}/discover`, body),
    { showsError: true },
  );
  const discovered = discovery.data ?? [];
  const names = [...new Set(discovered.map(({ name }) => name))].toSorted();

  function selectModel(selectedName: string): void {
    const selected = discovered.find(({ name }) => name === selectedName);
    if (selected)
      form.set({ modelName: selected.name, contextTokens: selected.contextTokens ?? null });
  }

  return (
    <Stack gap="xs">
      <TextInput {...form.text('modelName')} required autoComplete="off" />
      {usePermission(models)('add') && (
        <Group gap="xs">
          <Button
            variant="default"
            disabled={!apiHost}
            loading={discovery.isPending}
            onClick={() => discovery.mutate(createBody(request, {}))}
          >
            {t.listModels}
          </Button>
          {names.length > 0 && (
            <NativeSelect
              flex={1}
              aria-label={t.availableModels}
              data={[{ value: '', label: t.availableModels }, ...names]}
              value={names.find((name) => name === modelName) ?? ''}
              onChange={(event) => selectModel(event.currentTarget.value)}
            />
          )}
          {discovery.data?.length === 0 && <Text size="sm">{t.noAvailableModels}</Text>}
        </Group>
      )}
      {discovery.error && <Failed error={discovery.error} />}
    </Stack>
  );
}
