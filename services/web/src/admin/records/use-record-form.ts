import { useWindowEvent } from '@mantine/hooks';
import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import { client, token } from '../../api/client.ts';
import {
  type EditConflictError,
  editRecord,
  fetchRecord,
  type Revisioned,
} from '../../api/edit-record.ts';
import { getFieldErrors } from '../../api/field-errors.ts';
import { refresh } from '../../api/query-client.ts';
import { createBody, editBody, realChanges } from './edit.ts';
import { type FieldProps, fieldProps } from './field-props.ts';
import { type Kind, type Stored, usePermission } from './kind.ts';
import { useDraft } from './use-draft.ts';

interface Saved {
  id: string;
  /** What the API pointed out without refusing the record. */
  warnings: { message: string }[];
}

export interface RecordForm<Row extends Stored> extends FieldProps<Row> {
  kind: Kind<Row>;
  /** Absent while the record is new. */
  stored: Row | undefined;
  values: Partial<Row>;
  /** What a save would send. */
  body: Record<string, unknown>;
  isChanged: boolean;
  maySave: boolean;
  set(changes: Partial<Row>): void;
  discard(): void;
  /** Saves the changes over the revision that `conflict` reported. */
  overwrite(conflict: EditConflictError): void;
  save: UseMutationResult<Saved, Error, void>;
}

/** For each unsaved edit: the revision at which it began, and what each edited field held then. */
const originals = new Map<string, Revisioned>();
token.subscribe(() => originals.clear());

interface FormOptions<Row> {
  stored?: Row;
  /** For a new record, in addition to the kind's `blank`. */
  start?: Partial<Row>;
  onSaved?(id: string): void;
}

/** A record with the user's changes on top. */
export function useRecordForm<Row extends Stored>(
  kind: Kind<Row>,
  { stored, start, onSaved }: FormOptions<Row> = {},
): RecordForm<Row> {
  const key = `${kind.path}/${stored?.id ?? JSON.stringify(start)}`;
  const draft = useDraft<Row>(key);
  const base = stored ?? { ...kind.blank, ...start };
  const changes = realChanges<Partial<Row>>(base, draft.values);
  const values = { ...base, ...draft.values };
  const body = stored ? editBody(stored.id, changes) : createBody(values, kind.blank);
  const isChanged = Object.keys(changes).length > 0;

  function clearDraft(): void {
    originals.delete(key);
    draft.clear();
  }

  const save = useMutation({
    async mutationFn(): Promise<Saved> {
      const sentValues = draft.getValues();
      const response = stored
        ? await editRecord(kind.path, { ...stored, ...originals.get(key) }, body)
        : await client.request('POST', kind.path, body);
      const { data, warnings = [] } = await response.json();
      await refresh(kind.path);
      // Whatever was typed in the meantime is still unsaved.
      if (!stored || draft.getValues() === sentValues) clearDraft();
      else originals.set(key, await fetchRecord(kind.path, stored.id));
      return { id: stored?.id ?? data, warnings };
    },
    onSuccess: ({ id }) => onSaved?.(id),
  });

  function set(more: Partial<Row>): void {
    if (stored) {
      // `stored` is refetched in the background, so it may later hold someone else's edit.
      const fields = Object.keys(more).map((field) => [field, stored[field as keyof Row]]);
      const { id, revision } = stored;
      originals.set(key, { ...Object.fromEntries(fields), id, revision, ...originals.get(key) });
    }
    draft.setValues(more);
  }

  useWindowEvent('beforeunload', (event) => {
    if (isChanged) event.preventDefault();
  });

  return {
    ...fieldProps({
      values,
      set,
      texts: kind.useTexts().fields,
      fieldErrors: getFieldErrors(save.error),
    }),
    ...{ kind, stored, values, body, isChanged, set, save },
    maySave: usePermission(kind)(stored ? 'edit' : 'add'),
    overwrite({ latest }) {
      originals.set(key, latest);
      save.mutate();
    },
    discard() {
      clearDraft();
      save.reset();
    },
  };
}
