import {
  Badge,
  Group,
  MultiSelect,
  PasswordInput,
  Switch,
  Textarea,
  TextInput,
} from '@mantine/core';
import type { ReactNode } from 'react';
import { useCan, useMe } from '../../login/me.ts';
import { Pair, Panel, Split } from '../layout/panels.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { getLabel, usePermission } from '../records/kind.ts';
import { RecordListPage } from '../records/record-list.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { YamlInput } from '../records/yaml-input.tsx';
import { UserKeys } from './keys-page.tsx';
import { useRoleOptions } from './role.ts';
import { useUserTexts } from './texts.ts';
import { type User, users } from './user.ts';

export function UserList(): ReactNode {
  const t = useUserTexts();
  const { status, updated, statusFilter } = useCommonColumns();
  const roles = useRoleOptions();
  const badges = (user: User): ReactNode => (
    <Group gap={4}>
      {user.roles.map((role) => (
        <Badge key={role} color={role === 'admin' ? 'indigo' : 'gray'}>
          {getLabel(roles, role) ?? role}
        </Badge>
      ))}
    </Group>
  );
  return (
    <RecordListPage
      kind={users}
      subtitle={({ nickName, email }) => [nickName, email].filter(Boolean).join(' · ')}
      isFixed={(user) => user.operator}
      filters={[statusFilter]}
      columns={[{ heading: t.fields.roles[0], isDetail: true, cell: badges }, status, updated]}
    />
  );
}

export function UserEditor({ form }: { form: RecordForm<User> }): ReactNode {
  const t = useUserTexts();
  const [can, may, me] = [useCan(), usePermission(users), useMe().user];
  const { stored } = form;
  const mayManage = may('edit') && (me.operator || !stored?.operator);
  const keys = stored && mayManage && can('system:apikey:list') && (
    <Panel title={t.keys}>
      <UserKeys userId={stored.id} />
    </Panel>
  );
  return (
    <Split aside={keys}>
      <Form form={form}>
        <Panel title={t.account}>
          <TextInput {...form.text('userName')} required autoComplete="off" />
          <Pair>
            <TextInput {...form.text('nickName')} />
            <TextInput {...form.text('email')} inputMode="email" />
          </Pair>
          {(!stored || (may('resetPwd') && !stored.sso)) && (
            <PasswordInput
              {...form.text('password')}
              {...(stored && t.reset)}
              required={!stored}
              autoComplete="new-password"
            />
          )}
          <Textarea {...form.text('remark')} autosize />
        </Panel>
        <Panel title={t.access} hint={stored?.sso && t.sso}>
          <Switch {...form.flag('status', '0', '1')} />
          <MultiSelect {...form.choices('roles', useRoleOptions())} />
          <YamlInput {...form.whole('attributes')} placeholder="regions: [East, West]" />
        </Panel>
      </Form>
    </Split>
  );
}
