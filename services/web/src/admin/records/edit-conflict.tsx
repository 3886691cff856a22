import { Button, Code, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { EditConflictError } from '../../api/edit-record.ts';
import { Caution } from '../layout/notes.tsx';
import type { Stored } from './kind.ts';
import { useRecordTexts } from './texts.ts';
import type { RecordForm } from './use-record-form.ts';
import { formatValue } from './yaml-text.ts';

interface EditConflictProps<Row extends Stored> {
  form: RecordForm<Row>;
  conflict: EditConflictError;
}

/** Shows the stored values that a save would overwrite. */
export function EditConflict<Row extends Stored>({
  form,
  conflict,
}: EditConflictProps<Row>): ReactNode {
  const t = useRecordTexts();
  return (
    <Caution>
      <Stack gap="xs" align="flex-start">
        <Text size="sm">
          {conflict.message} {t.editsKept}
        </Text>
        <Button size="xs" variant="default" onClick={() => form.overwrite(conflict)}>
          {t.overwrite}
        </Button>
        {conflict.fields.map((field) => (
          <div key={field} style={{ alignSelf: 'stretch' }}>
            <Text size="xs">{t.storedValue(form.describe(field as keyof Row).label ?? field)}</Text>
            <Code block style={{ whiteSpace: 'pre-wrap' }}>
              {formatValue(conflict.latest[field]) || t.none}
            </Code>
          </div>
        ))}
      </Stack>
    </Caution>
  );
}
