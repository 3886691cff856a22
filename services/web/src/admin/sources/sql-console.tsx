import { Button, Group, Stack } from '@mantine/core';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { UseMutationResult } from '@tanstack/react-query';
import { BadgeCheck, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { ResultCard } from '../../results/result-card.tsx';
import { Failed } from '../../shell/states.tsx';
import { examples } from '../examples/example.ts';
import { usePermission } from '../records/kind.ts';
import { submitting } from '../records/on-submit.ts';
import { CodeInput } from '../records/yaml-input.tsx';
import { type Source, sources } from './source.ts';
import { useSourceTexts } from './texts.ts';

type SqlRun = UseMutationResult<ReportData, Error, string>;

export function useSqlRun(sourceId: string | undefined): SqlRun {
  return useAction(
    (sql: string) => client.call<ReportData>('POST', `${sources.path}/${sourceId}/query`, { sql }),
    { showsError: true },
  );
}

export function SqlResult({
  run: { data, error },
  name,
}: {
  run: SqlRun;
  name: string;
}): ReactNode {
  if (error) return <Failed error={error} />;
  return data && <ResultCard key={data.id} result={data} name={name} />;
}

export function SqlConsole({ source }: { source: Source }): ReactNode {
  const t = useSourceTexts();
  const [sql, setSql] = useState('');
  const run = useSqlRun(source.id);
  const mayKeep = usePermission(examples)('add');
  return (
    <Stack component="form" onSubmit={submitting(() => run.mutate(sql))}>
      <CodeInput
        label="SQL"
        description={t.consoleHint}
        required
        withAsterisk={false}
        minRows={5}
        placeholder={`SELECT * FROM ${source.allowedTables[0] ?? 'orders'} LIMIT 10`}
        value={sql}
        onChange={(event) => setSql(event.currentTarget.value)}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
        }}
      />
      <Group gap="xs">
        <Button type="submit" leftSection={<Play />} loading={run.isPending}>
          {t.run}
        </Button>
        {run.isSuccess && mayKeep && (
          <Button
            component={Link}
            to={`${examples.page}/new`}
            state={{ dataSourceId: source.id, sql: run.variables }}
            variant="default"
            leftSection={<BadgeCheck />}
          >
            {t.keepExample}
          </Button>
        )}
      </Group>
      <SqlResult run={run} name={source.name} />
    </Stack>
  );
}
