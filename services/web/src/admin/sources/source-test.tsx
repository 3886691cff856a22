import { Stack } from '@mantine/core';
import type { DataSourceTestResult } from '@tallybus/gateway/api-types';
import type { UseMutationResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { Failed } from '../../shell/states.tsx';
import { Caution, Verdict } from '../layout/notes.tsx';
import { usePermission } from '../records/kind.ts';
import type { RecordForm } from '../records/use-record-form.ts';
import { HiddenCredentialsNote } from './credential-columns.tsx';
import { type Source, sources } from './source.ts';
import { useSourceTexts } from './texts.ts';

export type SourceReport = DataSourceTestResult;

type Test = UseMutationResult<SourceReport, Error, void>;

/** Tests the form as it stands. Someone who may not edit tests the saved source. */
export function useSourceTest(form: RecordForm<Source>): { test: Test; mayTest: boolean } {
  const may = usePermission(sources);
  const path = may('edit') ? `${sources.path}/test` : `${sources.path}/${form.stored?.id}/test`;
  const test = useAction(() => client.call<SourceReport>('POST', path, form.body), {
    showsError: true,
  });
  return { test, mayTest: may('edit') || (may('test') && form.stored !== undefined) };
}

export function SourceFindings({ test: { data, error } }: { test: Test }): ReactNode {
  const t = useSourceTexts();
  if (error) return <Failed error={error} />;
  if (!data) return null;
  const { success, message, version = '', tables = [], missingTables = [], canWrite } = data;
  const { timezone = '', serverTimezone = '', timezoneMismatch } = data;
  return (
    <Stack gap="sm" role="status">
      <Verdict success={success} title={success ? t.connected(version) : t.notConnected}>
        {success ? `${t.sees(tables.length)} ${t.usesTimezone(timezone)}` : message}
      </Verdict>
      {timezoneMismatch && <Caution>{t.timezoneMismatch(timezone, serverTimezone)}</Caution>}
      {canWrite && <Caution>{t.canWrite}</Caution>}
      {missingTables.length > 0 && <Caution>{t.missing(missingTables.join(', '))}</Caution>}
      <HiddenCredentialsNote names={data.hiddenCredentialColumns} />
    </Stack>
  );
}
