import { Code, Group, NativeSelect, Stack, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { InheritedFilter, TablePreview } from '@tallybus/contracts/policy-preview';
import { type ReactNode, useState } from 'react';
import { Loaded, Loading } from '../../shell/states.tsx';
import { formatCount } from '../../texts/format.ts';
import { users } from '../access/user.ts';
import { Caution, Hint } from '../layout/notes.tsx';
import { Panel } from '../layout/panels.tsx';
import { useOptions } from '../records/kind.ts';
import type { RecordForm } from '../records/use-record-form.ts';
import { usePolicyTexts } from './policy-texts.ts';
import { SearchableList } from './searchable-list.tsx';
import type { Source } from './source.ts';
import { formatRelationship, usePolicyPreview } from './use-policy-preview.ts';

const debounceMs = 700;

/** Withheld tables first, then filtered ones, since the list shows only its first items. */
function getSortRank({ withheldReason, ownFilters, inheritedFilters }: TablePreview): number {
  if (withheldReason) return 0;
  return ownFilters.length + inheritedFilters.length > 0 ? 1 : 2;
}

/** The filters on each table under the form's values, and the row counts of one user. */
export function PolicyPreview({ form }: { form: RecordForm<Source> }): ReactNode {
  const t = usePolicyTexts();
  const [userId, setUserId] = useState('');
  const userOptions = useOptions(users);
  const { policies, relationships } = form.values;
  const policiesJson = JSON.stringify(policies);
  const isSettled = useDebouncedValue(policiesJson, debounceMs)[0] === policiesJson;
  const request = { userId: userId || undefined, policies, relationships };
  const query = usePolicyPreview(form, request, { enabled: isSettled });

  return (
    <Panel title={t.preview} hint={t.previewHint}>
      {'allowedTables' in form.body && <Caution>{t.unsavedTables}</Caution>}
      {userOptions.length > 0 && (
        <NativeSelect
          label={t.previewUser}
          description={t.previewUserHint}
          data={[{ value: '', label: t.noUser }, ...userOptions]}
          value={userId}
          onChange={(event) => setUserId(event.currentTarget.value)}
        />
      )}
      <Loaded query={query} placeholder={<Loading height={80} />}>
        {({ tables }) => (
          <SearchableList
            items={tables.toSorted((left, right) => getSortRank(left) - getSortRank(right))}
            searchLabel={t.searchTables}
            getName={({ table }) => table}
          >
            {(preview) => <TableRow preview={preview} />}
          </SearchableList>
        )}
      </Loaded>
    </Panel>
  );
}

function TableRow({ preview }: { preview: TablePreview }): ReactNode {
  const t = usePolicyTexts();
  const { table, ownFilters, inheritedFilters, withheldReason, countError } = preview;
  const { visibleRowCount, totalRowCount } = preview;
  const isUnfiltered = !withheldReason && ownFilters.length + inheritedFilters.length === 0;
  return (
    <Stack gap={6}>
      <Group justify="space-between" gap="xs">
        <Text size="sm" fw={550}>
          {table}
        </Text>
        {visibleRowCount !== undefined && totalRowCount !== undefined && (
          <Text size="sm">
            {t.rowCounts(formatCount(visibleRowCount), formatCount(totalRowCount))}
          </Text>
        )}
      </Group>
      {withheldReason && <Caution>{t.withheld(withheldReason)}</Caution>}
      {countError && <Caution>{t.notCounted(countError)}</Caution>}
      {isUnfiltered && <Hint>{t.unfiltered}</Hint>}
      {[...new Set(ownFilters)].map((rowFilter) => (
        <Hint key={rowFilter}>
          {t.ownFilter} <Code>{rowFilter}</Code>
        </Hint>
      ))}
      {inheritedFilters.map((filter) => (
        <InheritedFilterLines key={JSON.stringify(filter)} filter={filter} />
      ))}
    </Stack>
  );
}

function InheritedFilterLines({ filter }: { filter: InheritedFilter }): ReactNode {
  const t = usePolicyTexts();
  const { table, rowFilter, through, exemptRoles } = filter;
  return (
    <div>
      <Hint>
        {t.inheritedFrom(table)} <Code>{rowFilter}</Code>
      </Hint>
      <Hint>{t.through(through.map(formatRelationship).join(', '))}</Hint>
      {exemptRoles.length > 0 && <Hint>{t.exempt(exemptRoles.join(', '))}</Hint>}
    </div>
  );
}
