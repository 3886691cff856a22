import { NativeSelect } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useAction, useGet } from '../../api/requests.ts';
import { Failed, Loaded } from '../../shell/states.tsx';
import { agents } from '../agents/agent.ts';
import { Hint } from '../layout/notes.tsx';
import { useRecordForm } from '../records/use-record-form.ts';
import { reports } from '../reports/report.ts';
import { type CatalogueTable, type Source, sources, useCatalogue } from '../sources/source.ts';
import { TablePicker } from '../sources/table-picker.tsx';
import { createFirstAgent } from './first-agent.ts';
import { StepForm } from './step-form.tsx';
import { useGuideTexts } from './texts.ts';

interface StepProps {
  modelId: string | undefined;
  sourceId: string;
  onDone(agentId: string): void;
}

export function TablesStep(props: StepProps): ReactNode {
  const source = useGet<Source>(`${sources.path}/${encodeURIComponent(props.sourceId)}`);
  const catalogue = useCatalogue(source.data?.id);
  return (
    <Loaded query={source}>
      {(stored) => (
        <Loaded query={catalogue}>
          {({ tables }) => <Picking {...props} stored={stored} tables={tables} />}
        </Loaded>
      )}
    </Loaded>
  );
}

function Picking({
  modelId,
  onDone,
  stored,
  tables,
}: StepProps & { stored: Source; tables: CatalogueTable[] }): ReactNode {
  const t = useGuideTexts();
  const form = useRecordForm(sources, { stored });
  const allowed = new Set(form.values.allowedTables);
  const picked = tables.map(({ name }) => name).filter((name) => allowed.has(name));
  const [chosen, setChosen] = useState('');
  const table = picked.includes(chosen) ? chosen : picked[0];
  const finish = useAction(
    async () => {
      const plan = { source: stored, modelId, tables: picked, table: table as string };
      const agentId = await createFirstAgent(plan);
      // The form only holds the selection. Saving it would change the source's other agents.
      form.discard();
      return agentId;
    },
    { showsError: true, outdates: [agents.path, reports.path, sources.path], onSuccess: onDone },
  );
  return (
    <StepForm
      verb={t.createAgent}
      isBusy={finish.isPending}
      isDisabled={!table}
      onSubmit={finish.mutate}
    >
      <TablePicker form={form} tables={tables} />
      {stored.allowedTables.length > 0 && <Hint>{t.otherAgentsHint}</Hint>}
      {!modelId && picked.length > 1 && (
        <NativeSelect
          label={t.reportTable}
          description={t.reportHint}
          data={picked}
          value={table}
          onChange={(event) => setChosen(event.currentTarget.value)}
        />
      )}
      {finish.error && <Failed error={finish.error} />}
    </StepForm>
  );
}
