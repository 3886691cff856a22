import { Button, Group, NativeSelect, Select, Stack, Text } from '@mantine/core';
import type { RelationshipSetting } from '@tallybus/contracts/data-access';
import type { ResolvedRelationship } from '@tallybus/contracts/policy-preview';
import { Trash2 } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { IconButton } from '../../shell/icon-button.tsx';
import { Failed, Loading } from '../../shell/states.tsx';
import { Caution, Hint } from '../layout/notes.tsx';
import { Pair, Panel } from '../layout/panels.tsx';
import { getOptions } from '../records/kind.ts';
import { usePolicyTexts } from './policy-texts.ts';
import { SearchableList } from './searchable-list.tsx';
import type { CatalogueTable } from './source.ts';
import type { TablesProps } from './table-picker.tsx';
import { formatRelationship, usePolicyPreview } from './use-policy-preview.ts';

type Columns = Pick<RelationshipSetting, 'from' | 'to'>;

/** `default` stores no entry in the source's `relationships`. */
type Mode = 'default' | 'on' | 'off' | 'disabled';

function getMode(setting: RelationshipSetting | undefined): Mode {
  if (!setting) return 'default';
  if (!setting.enabled) return 'disabled';
  return setting.propagateFilters ? 'on' : 'off';
}

function getKey(columns: Columns): string {
  return formatRelationship(columns).toLowerCase();
}

/** Lists the source's relationships, and edits the form's overrides of them. */
export function Relationships({ form, tables }: TablesProps): ReactNode {
  const t = usePolicyTexts();
  const { relationships: settings = [] } = form.values;
  // No policies are sent, so that a half-typed row filter cannot fail this request.
  const request = { policies: [], relationships: settings };
  const query = usePolicyPreview(form, request, { keepsPreviousData: true });
  const resolved = query.data?.relationships ?? [];
  const resolvedByKey = new Map(resolved.map((one) => [getKey(one), one]));
  const settingsByKey = new Map(settings.map((one) => [getKey(one), one]));
  // An entry that fails the preview must stay listed, or it could not be removed.
  const items: Columns[] = [
    ...new Map<string, Columns>([...resolvedByKey, ...settingsByKey]).values(),
  ];

  function setMode({ from, to }: Columns, mode: Mode): void {
    const index = settings.findIndex((one) => getKey(one) === getKey({ from, to }));
    const setting = { from, to, enabled: mode !== 'disabled', propagateFilters: mode === 'on' };
    const entries = mode === 'default' ? [] : [setting];
    form.set({
      relationships: settings.toSpliced(index < 0 ? settings.length : index, 1, ...entries),
    });
  }

  return (
    <Panel title={t.relationships} hint={t.relationshipsHint}>
      {query.error && <Failed error={query.error} retry={query.refetch} />}
      {query.isLoading && <Loading height={60} />}
      {query.data && items.length === 0 && <Hint>{t.noRelationships}</Hint>}
      <SearchableList
        items={items}
        searchLabel={t.searchRelationships}
        getName={formatRelationship}
      >
        {(columns) => (
          <RelationshipRow
            name={formatRelationship(columns)}
            resolved={resolvedByKey.get(getKey(columns))}
            mode={getMode(settingsByKey.get(getKey(columns)))}
            onChange={(mode) => setMode(columns, mode)}
          />
        )}
      </SearchableList>
      {form.maySave && <NewRelationship tables={tables} onAdd={(added) => setMode(added, 'on')} />}
    </Panel>
  );
}

interface RelationshipRowProps {
  name: string;
  /** Absent until the preview includes the relationship. */
  resolved: ResolvedRelationship | undefined;
  mode: Mode;
  onChange(mode: Mode): void;
}

function RelationshipRow({ name, resolved, mode, onChange }: RelationshipRowProps): ReactNode {
  const t = usePolicyTexts();
  const { origin = 'configured', reason } = resolved ?? {};
  const isConfigured = origin === 'configured';
  const status = reason ? t.reasons[reason] : t.propagates;
  const needsDecision = reason === 'ambiguous' || reason === 'cycle';
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <div style={{ flex: '1 1 170px' }}>
          <Text size="sm" fw={550}>
            {name}
          </Text>
          {resolved && (
            <Hint>
              {t.origins[origin]}
              {!needsDecision && ` · ${status}`}
            </Hint>
          )}
        </div>
        {isConfigured && (
          <IconButton label={t.removeRelationship(name)} onClick={() => onChange('default')}>
            <Trash2 />
          </IconButton>
        )}
        <NativeSelect
          aria-label={t.propagation(name)}
          size="xs"
          data={getOptions(t.modes).filter(({ value }) => !isConfigured || value !== 'default')}
          value={mode}
          onChange={(event) => onChange(event.currentTarget.value as Mode)}
        />
      </Group>
      {needsDecision && <Caution>{status}</Caution>}
    </Stack>
  );
}

interface NewRelationshipProps {
  tables: CatalogueTable[];
  onAdd(columns: Columns): void;
}

function NewRelationship({ tables, onAdd }: NewRelationshipProps): ReactNode {
  const t = usePolicyTexts();
  const [from, setFrom] = useState<string | null>(null);
  const [to, setTo] = useState<string | null>(null);
  const data = useMemo(
    () => tables.flatMap((table) => table.columns.map(({ name }) => `${table.name}.${name}`)),
    [tables],
  );
  const selectProps = { data, placeholder: t.chooseColumn, searchable: true, limit: 100 };
  const columns = from && to && from !== to ? { from, to } : undefined;

  function addRelationship(): void {
    if (columns) onAdd(columns);
    setFrom(null);
    setTo(null);
  }

  return (
    <>
      <Pair>
        <Select {...selectProps} label={t.fromColumn} value={from} onChange={setFrom} />
        <Select {...selectProps} label={t.toColumn} value={to} onChange={setTo} />
      </Pair>
      <Button variant="default" size="xs" mr="auto" disabled={!columns} onClick={addRelationship}>
        {t.addRelationship}
      </Button>
    </>
  );
}
