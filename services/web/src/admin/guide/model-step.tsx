import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Loaded } from '../../shell/states.tsx';
import { Panel } from '../layout/panels.tsx';
import { type Model, models } from '../models/model.ts';
import { ModelConnection } from '../models/model-pages.tsx';
import { ModelChecks, useModelTest } from '../models/model-test.tsx';
import { SaveOutcome } from '../records/form.tsx';
import { useAll } from '../records/kind.ts';
import { useRecordForm } from '../records/use-record-form.ts';
import { ExistingChoice, StepForm } from './step-form.tsx';
import { useGuideTexts } from './texts.ts';

export const noModel = 'none';

interface StepProps {
  onDone(modelId: string): void;
}

export function ModelStep({ onDone }: StepProps): ReactNode {
  const query = useAll(models, { category: 'chat' });
  return <Loaded query={query}>{({ rows }) => <Connecting all={rows} onDone={onDone} />}</Loaded>;
}

function Connecting({ all, onDone }: StepProps & { all: Model[] }): ReactNode {
  const t = useGuideTexts();
  const [chosenId, setChosenId] = useState(all[0]?.id ?? '');
  const test = useModelTest();
  const stored = all.find(({ id }) => id === chosenId);

  // Only a saved model can be tested. If it fails, the form goes on as an edit of that one.
  function check(id: string): void {
    setChosenId(id);
    test.mutate(id, { onSuccess: ({ success }) => success && onDone(id) });
  }

  const form = useRecordForm(models, { stored, onSaved: check });
  return (
    <StepForm
      verb={t.testAndGo}
      isBusy={form.save.isPending || test.isPending}
      onSubmit={() => (stored && !form.isChanged ? check(stored.id) : form.save.mutate())}
      other={
        <Button variant="subtle" onClick={() => onDone(noModel)}>
          {t.withoutModel}
        </Button>
      }
    >
      <Panel title={t.modelTitle} hint={t.modelHint}>
        <ExistingChoice
          label={t.model}
          options={all.map(({ id, modelName }) => ({ value: id, label: modelName }))}
          value={chosenId}
          onChange={(id) => {
            setChosenId(id);
            test.reset();
            form.save.reset();
          }}
        />
        {(!stored || test.data?.success === false || form.isChanged) && (
          <ModelConnection form={form} />
        )}
        <SaveOutcome form={form} />
        <ModelChecks test={test} />
      </Panel>
    </StepForm>
  );
}
