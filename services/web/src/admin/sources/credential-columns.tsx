import { Checkbox } from '@mantine/core';
import type { ReactNode } from 'react';
import { defineTexts } from '../../texts/define-texts.ts';
import { Caution } from '../layout/notes.tsx';
import { Lines, Panel } from '../layout/panels.tsx';
import type { TablesProps } from './table-picker.tsx';

const useCredentialTexts = defineTexts({
  en: {
    title: 'Credential columns',
    hint: 'These columns appear to hold passwords, tokens or keys, and are hidden from every user. Tick one to allow it.',
    hidden: (names: string) =>
      `These credential columns are hidden until you allow them on the Tables tab: ${names}`,
  },
  zh: {
    title: '凭据列',
    hint: '这些列可能保存密码、令牌或密钥，对所有用户隐藏。勾选后即允许读取。',
    hidden: (names: string) => `以下凭据列已隐藏，可在“表”标签页中允许读取：${names}`,
  },
});

/** The credential columns of the allowed tables, each with a checkbox that allows it. */
export function CredentialColumns({ form, tables }: TablesProps): ReactNode {
  const t = useCredentialTexts();
  const allowedTables = new Set(form.values.allowedTables?.map((name) => name.toLowerCase()));
  const names = tables
    .filter(({ name }) => allowedTables.has(name.toLowerCase()))
    .flatMap(({ name, credentialColumns }) => credentialColumns.map((it) => `${name}.${it}`));
  if (names.length === 0) return null;
  const allowed = form.values.allowedCredentialColumns ?? [];
  return (
    <Panel title={t.title} hint={t.hint}>
      <Lines mah={280} style={{ overflowY: 'auto' }}>
        {names.map((name) => {
          const others = allowed.filter((other) => other.toLowerCase() !== name.toLowerCase());
          const isAllowed = others.length < allowed.length;
          const allowedCredentialColumns = isAllowed ? others : [...others, name];
          return (
            <Checkbox
              key={name}
              label={name}
              checked={isAllowed}
              onChange={() => form.set({ allowedCredentialColumns })}
            />
          );
        })}
      </Lines>
    </Panel>
  );
}

export function HiddenCredentialsNote({ names = [] }: { names?: string[] }): ReactNode {
  const t = useCredentialTexts();
  return names.length > 0 && <Caution>{t.hidden(names.join(', '))}</Caution>;
}
