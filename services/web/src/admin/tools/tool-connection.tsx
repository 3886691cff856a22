import { Button, NativeSelect, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useMe } from '../../login/me.ts';
import { Panel } from '../layout/panels.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { YamlInput } from '../records/yaml-input.tsx';
import { useToolTexts } from './texts.ts';
import type { Tool } from './tool.ts';

export function ToolConnection({ form }: { form: RecordForm<Tool> }): ReactNode {
  const t = useToolTexts();
  const { operator } = useMe().user;
  const { stored, values } = form;
  if (stored && !values.configJson) {
    const replace = (
      <Button variant="default" onClick={() => form.set({ configJson: {} })}>
        {t.replace}
      </Button>
    );
    return <Panel title={t.connection} hint={t.sealed(stored.address ?? '')} action={replace} />;
  }

  const isLocal = values.type === 'LOCAL';
  const config: Record<string, unknown> = values.configJson ?? {};
  const bind = (key: string, label: string) => ({
    label,
    value: config[key],
    onChange: (value: unknown) =>
      form.set({ configJson: { ...config, [key]: value || undefined } }),
  });
  const text = (key: string, label: string) => ({
    label,
    value: String(config[key] ?? ''),
    onChange: (event: { currentTarget: { value: string } }) =>
      bind(key, label).onChange(event.currentTarget.value),
  });
  const types = [
    { value: 'REMOTE', label: t.types.REMOTE },
    { value: 'LOCAL', label: t.types.LOCAL, disabled: !operator },
  ];
  const { error } = form.describe('configJson');

  return (
    <Panel key={values.type} title={t.connection} hint={stored && t.replaceHint}>
      <NativeSelect
        {...form.choice('type', types)}
        onChange={(event) =>
          form.set({ type: event.currentTarget.value as Tool['type'], configJson: {} })
        }
      />
      {isLocal ? (
        <>
          <TextInput {...text('command', t.command)} required error={error} placeholder="npx" />
          <YamlInput {...bind('args', t.args)} placeholder={'["-y", "some-mcp-server"]'} />
          <YamlInput {...bind('env', t.env)} placeholder="API_TOKEN: env:CRM_TOKEN" />
          <TextInput {...text('cwd', t.cwd)} />
        </>
      ) : (
        <>
          <TextInput
            {...text('baseUrl', t.url)}
            required
            error={error}
            inputMode="url"
            placeholder="https://crm.example.com/mcp"
          />
          <YamlInput {...bind('headers', t.headers)} placeholder="Authorization: Bearer …" />
          <YamlInput
            {...bind('oauth', t.oauthClient)}
            placeholder="{clientId: …, clientSecret: …, issuer: …, scope: …}"
          />
        </>
      )}
    </Panel>
  );
}
