import { type ReactNode, useState } from 'react';
import { Panel } from '../layout/panels.tsx';
import { SaveOutcome } from '../records/form.tsx';
import { useRecordForm } from '../records/use-record-form.ts';
import { sources, useSourceOptions } from '../sources/source.ts';
import { SourceConnection } from '../sources/source-pages.tsx';
import { SourceFindings, useSourceTest } from '../sources/source-test.tsx';
import { ExistingChoice, StepForm } from './step-form.tsx';
import { useGuideTexts } from './texts.ts';

export function SourceStep({ onDone }: { onDone(sourceId: string): void }): ReactNode {
  const t = useGuideTexts();
  const [chosenId, setChosenId] = useState('');
  const form = useRecordForm(sources, { onSaved: onDone });
  const { test } = useSourceTest(form);
  const [warnedOf, setWarnedOf] = useState<string>();
  const account = `${form.values.username} ${form.values.url} ${form.values.timezone}`;
  const wasWarned = warnedOf === account;

  function connect(): void {
    test.mutate(undefined, {
      onSuccess({ success, canWrite, timezoneMismatch }) {
        // A warning about write access or the time zone must be seen before the next step hides it.
        if ((canWrite || timezoneMismatch) && !wasWarned) setWarnedOf(account);
        else if (success) form.save.mutate();
      },
    });
  }

  return (
    <StepForm
      verb={chosenId ? t.go : wasWarned ? t.goAnyway : t.testAndGo}
      isBusy={test.isPending || form.save.isPending}
      onSubmit={chosenId ? () => onDone(chosenId) : connect}
    >
      <Panel title={t.sourceTitle} hint={t.sourceHint}>
        <ExistingChoice
          label={t.source}
          options={useSourceOptions()}
          value={chosenId}
          onChange={setChosenId}
        />
        {!chosenId && (
          <>
            <SourceConnection form={form} />
            <SourceFindings test={test} />
            <SaveOutcome form={form} />
          </>
        )}
      </Panel>
    </StepForm>
  );
}
