import { Checkbox, Group, Stack, TextInput } from '@mantine/core';
import { RefreshCw, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { IconButton } from '../../shell/icon-button.tsx';
import { Hint } from '../layout/notes.tsx';
import { Lines, Panel } from '../layout/panels.tsx';
import { useRecordTexts } from '../records/texts.ts';
import type { RecordForm } from '../records/use-record-form.ts';
import { CredentialColumns } from './credential-columns.tsx';
import { type CatalogueTable, type Source, sources } from './source.ts';
import { useSourceTexts } from './texts.ts';

const maxShown = 100;

export interface TablesProps {
  form: RecordForm<Source>;
  tables: CatalogueTable[];
}

export function TablePicker(props: TablesProps): ReactNode {
  return (
    <>
      <AllowedTables {...props} />
      <CredentialColumns {...props} />
    </>
  );
}

function AllowedTables({ form, tables }: TablesProps): ReactNode {
  const [t, common] = [useSourceTexts(), useRecordTexts()];
  const [search, setSearch] = useState('');
  const path = `${sources.path}/${form.stored?.id}`;
  const reread = useAction(() => client.call('POST', `${path}/refresh`), {
    outdates: [`${path}/catalogue`],
  });
  const picked = new Set(form.values.allowedTables);
  const seen = new Set(tables.map(({ name }) => name));
  // An allowed table that has left the database stays allowed until someone unticks it.
  const gone = (form.stored?.allowedTables ?? []).filter((name) => !seen.has(name));
  const all = [
    ...gone.map((name) => ({ name, about: t.gone })),
    ...tables.map(({ name, kind, columns, comment }) => ({
      name,
      about: [kind === 'view' && t.view, t.columns(columns.length), comment]
        .filter(Boolean)
        .join(' · '),
    })),
  ];
  const found = all.filter(({ name, about }) =>
    `${name} ${about}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const pickedOfFound = found.filter(({ name }) => picked.has(name)).length;

  function pick(names: string[], isPicked: boolean): void {
    const next = new Set(picked);
    for (const name of names) next[isPicked ? 'add' : 'delete'](name);
    form.set({ allowedTables: [...next] });
  }

  return (
    <Panel title={t.pickTitle} hint={t.pickHint}>
      <Group gap="xs" wrap="nowrap">
        <TextInput
          type="search"
          flex={1}
          aria-label={common.search}
          placeholder={common.search}
          leftSection={<Search />}
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
        <IconButton
          label={t.reread}
          variant="default"
          size={36}
          loading={reread.isPending}
          onClick={() => reread.mutate()}
        >
          <RefreshCw />
        </IconButton>
      </Group>
      {found.length === 0 ? (
        <Hint>{all.length === 0 ? t.noTables : common.noMatch}</Hint>
      ) : (
        <Stack gap="xs">
          <Checkbox
            px={13}
            label={t.pickAll(found.length, picked.size)}
            checked={pickedOfFound === found.length}
            indeterminate={pickedOfFound > 0 && pickedOfFound < found.length}
            onChange={() =>
              pick(
                found.map(({ name }) => name),
                pickedOfFound < found.length,
              )
            }
          />
          <Lines mah={420} style={{ overflowY: 'auto' }}>
            {found.slice(0, maxShown).map(({ name, about }) => (
              <Checkbox
                key={name}
                label={name}
                description={about}
                checked={picked.has(name)}
                onChange={() => pick([name], !picked.has(name))}
              />
            ))}
            {found.length > maxShown && <Hint>{t.moreTables(found.length - maxShown)}</Hint>}
          </Lines>
        </Stack>
      )}
    </Panel>
  );
}
