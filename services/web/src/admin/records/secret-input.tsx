import { Checkbox, PasswordInput, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { FieldOf } from './field-props.ts';
import type { Stored } from './kind.ts';
import { useRecordTexts } from './texts.ts';
import type { RecordForm } from './use-record-form.ts';

interface SecretInputProps<Row extends Stored> {
  form: RecordForm<Row>;
  field: FieldOf<Row, string>;
}

/** A key or password, which the API takes but never gives back. */
export function SecretInput<Row extends Stored & { hasSecret: boolean }>({
  form,
  field,
}: SecretInputProps<Row>): ReactNode {
  const t = useRecordTexts();
  const isStored = form.stored?.hasSecret;
  const isRemoved = form.values[field] === null;
  return (
    <Stack gap={6}>
      <PasswordInput
        {...form.text(field)}
        autoComplete="new-password"
        placeholder={isStored && !isRemoved ? t.secretKept : undefined}
      />
      {isStored && (
        <Checkbox
          size="xs"
          label={t.secretRemove}
          checked={isRemoved}
          onChange={() => form.whole(field).onChange(isRemoved ? '' : null)}
        />
      )}
    </Stack>
  );
}
