import { Alert, Button, Divider, Group, NativeSelect, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { Page } from '@tallybus/client/client';
import type { ApiKeyRecord } from '@tallybus/gateway/api-types';
import { KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../api/client.ts';
import { useAction, useGet } from '../api/requests.ts';
import { CodeBlock } from '../markdown/code-block.tsx';
import { Confirm } from '../shell/confirm.tsx';
import { Loaded } from '../shell/states.tsx';
import { useTexts } from './texts.ts';

export type ApiKey = ApiKeyRecord;

const path = '/system/apikey';

export function ApiKeys(): ReactNode {
  const t = useTexts();
  const query = useGet<Page<ApiKey>>(`${path}/list`);
  const form = useForm({ initialValues: { name: '', days: '90' } });
  const create = useAction(
    ({ name, days }: typeof form.values) =>
      client.call<{ id: string; key: string }>('POST', path, {
        name,
        expiresInDays: Number(days) || null,
      }),
    { outdates: [path], onSuccess: () => form.setFieldValue('name', '') },
  );
  const lifetimes = [30, 90, 365, 0].map((count) => ({
    value: String(count),
    label: count ? t.days(count) : t.never,
  }));
  const isNewKeyAlive = query.data?.rows.some(({ id }) => id === create.data?.id);

  return (
    <>
      <form onSubmit={form.onSubmit((values) => create.mutate(values))}>
        <Group align="flex-end" gap="xs">
          <TextInput
            label={t.keyName}
            flex="1 1 240px"
            required
            withAsterisk={false}
            maxLength={200}
            {...form.getInputProps('name')}
          />
          <NativeSelect label={t.lifetime} data={lifetimes} {...form.getInputProps('days')} />
          <Button type="submit" loading={create.isPending}>
            {t.create}
          </Button>
        </Group>
      </form>
      {create.data && isNewKeyAlive && (
        <Alert color="teal" icon={<KeyRound />} title={t.shownOnce}>
          <CodeBlock code={create.data.key} />
        </Alert>
      )}
      <Loaded query={query}>
        {({ rows }) =>
          rows.length > 0 ? (
            rows.map((key) => <KeyRow key={key.id} apiKey={key} />)
          ) : (
            <Text size="sm" c="dimmed">
              {t.noKeys}
            </Text>
          )
        }
      </Loaded>
    </>
  );
}

export function KeyRow({
  apiKey: { id, name, prefix, createTime, expireTime },
}: {
  apiKey: ApiKey;
}): ReactNode {
  const t = useTexts();
  const [isRevoking, setIsRevoking] = useState(false);
  return (
    <>
      <Divider color="var(--app-line)" />
      <Group wrap="nowrap" justify="space-between">
        <div style={{ overflowWrap: 'anywhere' }}>
          <Text size="sm" fw={600}>
            {name}
          </Text>
          <Text size="xs" c="dimmed">
            {prefix}… · {t.created(createTime.slice(0, 10))} · {t.expires(expireTime?.slice(0, 10))}
          </Text>
        </div>
        <Button variant="default" size="xs" flex="none" onClick={() => setIsRevoking(true)}>
          {t.revoke}
        </Button>
      </Group>
      {isRevoking && (
        <Confirm
          title={t.revokeTitle}
          verb={t.revoke}
          act={() => client.call('DELETE', `${path}/${id}`)}
          outdates={[path]}
          onClose={() => setIsRevoking(false)}
        >
          {t.revokeHint(name)}
        </Confirm>
      )}
    </>
  );
}
