import { Button, Group, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { EditConflictError } from '../../api/edit-record.ts';
import { getFieldErrors } from '../../api/field-errors.ts';
import { Failed } from '../../shell/states.tsx';
import { useShellTexts } from '../../shell/texts.ts';
import { describeFailure } from '../../texts/describe-error.ts';
import classes from '../layout/layout.module.css';
import { Caution } from '../layout/notes.tsx';
import { EditConflict } from './edit-conflict.tsx';
import type { Stored } from './kind.ts';
import { submitting } from './on-submit.ts';
import { useRecordTexts } from './texts.ts';
import type { RecordForm } from './use-record-form.ts';

interface FormProps<Row extends Stored> {
  form: RecordForm<Row>;
  children: ReactNode;
}

/** A record's fields, above a bar that stays in view with Save and whatever the API replied. */
export function Form<Row extends Stored>({ form, children }: FormProps<Row>): ReactNode {
  const [t, shell] = [useRecordTexts(), useShellTexts()];
  const { save, isChanged, maySave } = form;
  // Discarding must also reset the inputs that hold text of their own.
  const [discards, setDiscards] = useState(0);
  return (
    <form className={classes.form} onSubmit={submitting(() => !save.isPending && save.mutate())}>
      <fieldset key={discards} disabled={!maySave} className={classes.fields}>
        <Stack>{children}</Stack>
      </fieldset>
      <Stack gap="xs" className={classes.saveBar}>
        <SaveOutcome form={form} />
        <Group gap="xs">
          {maySave && (
            <Button type="submit" loading={save.isPending}>
              {shell.save}
            </Button>
          )}
          {isChanged && (
            <Button
              variant="default"
              onClick={() => {
                form.discard();
                setDiscards(discards + 1);
              }}
            >
              {t.discard}
            </Button>
          )}
          <Text size="sm" c="dimmed" role="status">
            {!maySave ? t.readOnly : isChanged ? t.unsaved : save.isSuccess && shell.saved}
          </Text>
        </Group>
      </Stack>
    </form>
  );
}

/** The error of the last save, with field labels in place of field names, or its warnings. */
export function SaveOutcome<Row extends Stored>({ form }: { form: RecordForm<Row> }): ReactNode {
  const { error, data } = form.save;
  if (!error && !data?.warnings.length) return null;
  const message = [...getFieldErrors(error)]
    .map(([field, text]) => `${form.describe(field as keyof Row).label}: ${text}`)
    .join('; ');
  return (
    <Stack gap="xs" mah="30dvh" style={{ overflowY: 'auto' }} tabIndex={0}>
      {error instanceof EditConflictError ? (
        <EditConflict form={form} conflict={error} />
      ) : (
        error && (
          <Failed error={message ? describeFailure({ code: 'invalid_request', message }) : error} />
        )
      )}
      {data?.warnings.map(({ message }) => (
        <Caution key={message}>{message}</Caution>
      ))}
    </Stack>
  );
}
