import { NativeSelect, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Hint } from '../layout/notes.tsx';
import { Panel } from '../layout/panels.tsx';
import type { TablesProps } from './table-picker.tsx';
import { useSourceTexts } from './texts.ts';

export function Descriptions({ form, tables }: TablesProps): ReactNode {
  const t = useSourceTexts();
  const { descriptions = [], allowedTables } = form.values;
  const [chosen, setChosen] = useState<string>();
  const allowedNames = new Set(allowedTables);
  const allowed = tables.filter(({ name }) => allowedNames.has(name));
  const table = allowed.find(({ name }) => name === chosen) ?? allowed[0];
  if (!table) return <Hint>{t.pickFirst}</Hint>;

  /** Without a column, for the table itself. */
  const bind = (column: string | undefined, comment: string) => {
    const index = descriptions.findIndex((it) => it.table === table.name && it.column === column);
    const place = index < 0 ? descriptions.length : index;
    return {
      placeholder: comment,
      value: descriptions[index]?.description ?? '',
      onChange({ currentTarget: { value: description } }: { currentTarget: { value: string } }) {
        const entries = description ? [{ table: table.name, column, description }] : [];
        form.set({ descriptions: descriptions.toSpliced(place, 1, ...entries) });
      },
    };
  };

  return (
    <Panel title={t.describeTitle} hint={t.describeHint}>
      <NativeSelect
        label={t.table}
        data={allowed.map(({ name }) => name)}
        value={table.name}
        onChange={(event) => setChosen(event.currentTarget.value)}
      />
      <TextInput label={t.tableMeaning} {...bind(undefined, table.comment)} />
      {table.columns.map(({ name, type, comment }) => (
        <TextInput key={name} label={name} description={type} {...bind(name, comment)} />
      ))}
    </Panel>
  );
}
