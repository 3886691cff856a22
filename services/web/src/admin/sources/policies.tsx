import { Checkbox, MultiSelect, Select } from '@mantine/core';
import type { Policy } from '@tallybus/contracts/data-access';
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from '../../shell/icon-button.tsx';
import { useRoleOptions } from '../access/role.ts';
import { Panel } from '../layout/panels.tsx';
import { withChosen } from '../records/field-props.ts';
import { CodeInput } from '../records/yaml-input.tsx';
import { usePolicyTexts } from './policy-texts.ts';
import { Relationships } from './relationships.tsx';
import type { TablesProps } from './table-picker.tsx';
import { useSourceTexts } from './texts.ts';

export function Policies({ form, tables }: TablesProps): ReactNode {
  const t = useSourceTexts();
  const policyTexts = usePolicyTexts();
  const [search, setSearch] = useState('');
  const roles = useRoleOptions();
  const { policies = [], allowedTables = [] } = form.values;

  function add(table: string | null): void {
    if (table) form.set({ policies: [...policies, { table, hiddenColumns: [], exemptRoles: [] }] });
    setSearch('');
  }

  function card(policy: Policy, index: number): ReactNode {
    const { table, hiddenColumns, rowFilter = '', exemptRoles } = policy;
    const { columns = [], kind } = tables.find(({ name }) => name === table) ?? {};
    const change = (changes: Partial<Policy>): void =>
      form.set({ policies: policies.with(index, { ...policy, ...changes }) });
    const remove = (
      <IconButton
        label={t.removePolicy(table)}
        onClick={() => form.set({ policies: policies.toSpliced(index, 1) })}
      >
        <Trash2 />
      </IconButton>
    );
    return (
      <Panel key={index} title={table} action={remove}>
        <CodeInput
          label={t.rowFilter}
          description={t.rowFilterHint}
          placeholder="region IN (:user.regions)"
          value={rowFilter}
          onChange={(event) => change({ rowFilter: event.currentTarget.value || undefined })}
        />
        <MultiSelect
          label={t.hiddenColumns}
          searchable
          data={withChosen(
            columns.map(({ name }) => ({ value: name, label: name })),
            hiddenColumns,
          )}
          value={hiddenColumns}
          onChange={(next) => change({ hiddenColumns: next })}
        />
        <MultiSelect
          label={t.exemptRoles}
          description={t.exemptHint}
          data={withChosen(roles, exemptRoles)}
          value={exemptRoles}
          onChange={(next) => change({ exemptRoles: next })}
        />
        {(kind === 'view' || policy.ignoreBasePolicies) && (
          <Checkbox
            label={policyTexts.ignoreBasePolicies}
            description={policyTexts.ignoreBasePoliciesHint}
            checked={policy.ignoreBasePolicies ?? false}
            onChange={(event) =>
              change({ ignoreBasePolicies: event.currentTarget.checked || undefined })
            }
          />
        )}
      </Panel>
    );
  }

  return (
    <>
      {policies.map(card)}
      <Panel hint={t.policiesHint}>
        <Select
          label={t.addPolicy}
          placeholder={t.chooseTable}
          searchable
          limit={100}
          data={allowedTables}
          value={null}
          searchValue={search}
          onSearchChange={setSearch}
          onChange={add}
        />
      </Panel>
      <Relationships form={form} tables={tables} />
    </>
  );
}
