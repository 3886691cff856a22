import { Button, Group, MultiSelect, Stack, TextInput } from '@mantine/core';
import type { ReportResult } from '@tallybus/gateway/api-types';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { ResultCard } from '../../results/result-card.tsx';
import { Failed } from '../../shell/states.tsx';
import { currentLanguage } from '../../texts/language.ts';
import { Caution } from '../layout/notes.tsx';
import { getOptions } from '../records/kind.ts';
import { submitting } from '../records/on-submit.ts';
import { fieldOptions, type Report, reports } from './report.ts';
import { useReportTexts } from './texts.ts';

export function ReportTrial({ report: { id, name, definition } }: { report: Report }): ReactNode {
  const t = useReportTexts();
  const [metrics, setMetrics] = useState(Object.keys(definition.metrics).slice(0, 1));
  const [dimensions, setDimensions] = useState(
    Object.keys(definition.dimensions ?? {}).slice(0, 1),
  );
  const [period, setPeriod] = useState('');
  const run = useAction(
    () => {
      const request = { metrics, dimensions, period: period.trim() || undefined };
      const query = { language: currentLanguage() };
      return client.call<ReportResult>('POST', `${reports.path}/${id}/run`, request, { query });
    },
    { showsError: true },
  );
  const grains = definition.time ? getOptions(t.grains) : [];
  const own = fieldOptions(definition.dimensions);
  const groupings = [...own, ...grains.filter(({ value }) => !definition.dimensions?.[value])];
  return (
    <>
      <Stack component="form" onSubmit={submitting(() => run.mutate())}>
        <MultiSelect
          label={t.metrics}
          data={fieldOptions(definition.metrics)}
          value={metrics}
          onChange={setMetrics}
        />
        <MultiSelect
          label={t.dimensions}
          data={groupings}
          value={dimensions}
          onChange={setDimensions}
        />
        <Group align="flex-end" gap="xs">
          {definition.time && (
            <TextInput
              label={t.period}
              placeholder={t.periodHint}
              flex={1}
              value={period}
              onChange={(event) => setPeriod(event.currentTarget.value)}
            />
          )}
          <Button type="submit" variant="default" loading={run.isPending}>
            {t.run}
          </Button>
        </Group>
      </Stack>
      {run.error && <Failed error={run.error} />}
      {run.data?.noData && <Caution>{run.data.noData}</Caution>}
      {run.data && (
        <ResultCard
          key={run.data.result.id}
          result={run.data.result}
          spec={run.data.chart?.spec}
          name={name}
        />
      )}
    </>
  );
}
