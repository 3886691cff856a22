import { PasswordInput, Switch, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Pair, Panel, Split } from '../layout/panels.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { RecordListPage } from '../records/record-list.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { useTenantTexts } from './texts.ts';
import { type Tenant, tenants } from './user.ts';

export function TenantList(): ReactNode {
  const { fields } = useTenantTexts();
  const { status, statusFilter } = useCommonColumns();
  return (
    <RecordListPage
      kind={tenants}
      subtitle={(tenant) => tenant.remark}
      filters={[statusFilter]}
      columns={[{ heading: fields.tenantId[0], sortBy: 'id', cell: (tenant) => tenant.id }, status]}
    />
  );
}

export function TenantEditor({ form }: { form: RecordForm<Tenant> }): ReactNode {
  const t = useTenantTexts();
  const { stored } = form;
  return (
    <Split>
      <Form form={form}>
        <Panel>
          <TextInput {...form.text('companyName')} required />
          <TextInput
            {...form.text('tenantId')}
            {...(stored && { value: stored.id, disabled: true })}
          />
          <Textarea {...form.text('remark')} autosize />
          {stored && <Switch {...form.flag('status', '0', '1')} />}
        </Panel>
        {!stored && (
          <Panel title={t.administrator}>
            <Pair>
              <TextInput {...form.text('username')} required autoComplete="off" />
              <PasswordInput {...form.text('password')} required autoComplete="new-password" />
            </Pair>
          </Panel>
        )}
      </Form>
    </Split>
  );
}
