import { Button, Group, Modal, Stack, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { EditConflictError, editRecord, type Revisioned } from '../api/edit-record.ts';
import { useAction } from '../api/requests.ts';
import { defineTexts } from '../texts/define-texts.ts';
import { describeError } from '../texts/describe-error.ts';
import { useShellTexts } from './texts.ts';

const texts = defineTexts({
  en: { renamedTo: (name: string) => `It is now named “${name}”. Save again to overwrite that.` },
  zh: { renamedTo: (name) => `当前名称为“${name}”。再次保存将覆盖它。` },
});

interface RenameDialogProps<Field extends string> {
  /** The API path of the record's kind. */
  path: string;
  record: Revisioned & Record<Field, string>;
  field: Field;
  outdates: string[];
  onClose(): void;
}

export function RenameDialog<Field extends string>({
  path,
  record,
  field,
  outdates,
  onClose,
}: RenameDialogProps<Field>): ReactNode {
  const t = useShellTexts();
  const form = useForm<{ name: string }>({ initialValues: { name: record[field] } });
  const trimmedName = form.values.name.trim();
  const [original, setOriginal] = useState<Revisioned>(record);

  async function save(newName: string): Promise<void> {
    try {
      await editRecord(path, original, { [field]: newName });
    } catch (error) {
      if (!(error instanceof EditConflictError)) throw error;
      setOriginal(error.latest);
      throw new Error(`${error.message} ${texts.current().renamedTo(String(error.latest[field]))}`);
    }
  }

  const action = useAction(save, { outdates, showsError: true, onSuccess: onClose });
  return (
    <Modal opened onClose={onClose} title={t.rename}>
      <form onSubmit={form.onSubmit(() => action.mutate(trimmedName))}>
        <Stack>
          <TextInput
            aria-label={t.name}
            data-autofocus
            maxLength={255}
            {...form.getInputProps('name')}
            error={action.error && describeError(action.error)}
            onFocus={(event) => event.currentTarget.select()}
          />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              {t.cancel}
            </Button>
            <Button type="submit" loading={action.isPending} disabled={trimmedName === ''}>
              {t.save}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
