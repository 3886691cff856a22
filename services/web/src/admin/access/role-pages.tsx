import { Checkbox, Group, Stack, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useGet } from '../../api/requests.ts';
import { useCan } from '../../login/me.ts';
import { Loaded } from '../../shell/states.tsx';
import { Lines, Pair, Panel, Split } from '../layout/panels.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { RecordListPage } from '../records/record-list.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { type Role, roles } from './role.ts';
import { useRoleTexts } from './role-texts.ts';

export function RoleList(): ReactNode {
  const t = useRoleTexts();
  return (
    <RecordListPage
      kind={roles}
      subtitle={(role) => role.remark}
      columns={[
        {
          heading: t.fields.roleKey[0],
          sortBy: 'roleKey',
          isDetail: true,
          cell: (it) => it.roleKey,
        },
        { heading: t.permissions, isNumber: true, cell: (role) => role.permissions.length },
        useCommonColumns().updated,
      ]}
    />
  );
}

export function RoleEditor({ form }: { form: RecordForm<Role> }): ReactNode {
  const t = useRoleTexts();
  const grantable = useGet<string[]>(`${roles.path}/permissions`);
  return (
    <Split>
      <Form form={form}>
        <Panel>
          <Pair>
            <TextInput {...form.text('roleKey')} required disabled={form.stored !== undefined} />
            <TextInput {...form.text('roleName')} />
          </Pair>
          <Textarea {...form.text('remark')} autosize />
        </Panel>
        <Panel title={t.permissions} hint={t.permissionsHint}>
          <Loaded query={grantable}>{(all) => <Permissions form={form} all={all} />}</Loaded>
        </Panel>
      </Form>
    </Split>
  );
}

/** Those that have a text come in the order of their texts, and any others last. */
function inOrderOf(texts: Record<string, string>, names: string[]): string[] {
  return [...new Set([...Object.keys(texts).filter((name) => names.includes(name)), ...names])];
}

function Permissions({ form, all }: { form: RecordForm<Role>; all: string[] }): ReactNode {
  const t = useRoleTexts();
  const can = useCan();
  const held = form.values.permissions ?? [];
  const known = [...all, ...(form.stored?.permissions ?? [])].map((name) => ({
    thing: name.slice(0, name.lastIndexOf(':')),
    action: name.slice(name.lastIndexOf(':') + 1),
  }));

  function box(names: string[]) {
    const count = names.filter((name) => held.includes(name)).length;
    const others = held.filter((name) => !names.includes(name));
    return {
      checked: count === names.length,
      indeterminate: count > 0 && count < names.length,
      // Nobody grants what they do not hold.
      disabled: count === 0 && !names.every(can),
      onChange: () =>
        form.set({ permissions: (count === names.length ? others : [...others, ...names]).sort() }),
    };
  }

  return (
    <Lines>
      {inOrderOf(
        t.things,
        known.map(({ thing }) => thing),
      ).map((thing) => {
        const actions = inOrderOf(
          t.actions,
          known.flatMap((it) => (it.thing === thing ? it.action : [])),
        );
        const label = t.things[thing] ?? thing;
        return (
          <Stack key={thing} gap="xs" role="group" aria-label={label}>
            <Checkbox
              label={label}
              fw={600}
              {...box(actions.map((action) => `${thing}:${action}`))}
            />
            <Group gap="lg" pl={32} style={{ rowGap: 10 }}>
              {actions.map((action) => (
                <Checkbox
                  key={action}
                  size="xs"
                  styles={{ label: { paddingInlineStart: 6 } }}
                  label={t.actions[action] ?? action}
                  title={`${thing}:${action}`}
                  {...box([`${thing}:${action}`])}
                />
              ))}
            </Group>
          </Stack>
        );
      })}
    </Lines>
  );
}
