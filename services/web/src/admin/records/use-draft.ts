import { useForm } from '@mantine/form';
import { token } from '../../api/client.ts';

type Values = Record<string, unknown>;

const emptyDraft: Values = {};

/** Drafts by key. They survive navigation, such as to add a model for an agent, but not logout. */
const drafts = new Map<string, Values>();
token.subscribe(() => drafts.clear());

interface Draft<Row> {
  /** Only the edited fields, so a background refetch still updates the others. */
  values: Partial<Row>;
  /** The current values, for asynchronous callers. Every edit changes their identity. */
  getValues(): Partial<Row>;
  setValues(changes: Partial<Row>): void;
  clear(): void;
}

/** A form whose values persist under `key` after the component unmounts. */
export function useDraft<Row>(key: string): Draft<Row> {
  const getValues = (): Partial<Row> => (drafts.get(key) ?? emptyDraft) as Partial<Row>;
  const form = useForm<Values>({ initialValues: getValues() });

  function restoreDraft(): void {
    form.setInitialValues(getValues());
    form.reset();
  }

  // `key` changed, or a save that began before this mount cleared the draft.
  if (form.getValues() !== getValues()) restoreDraft();

  return {
    values: form.getValues() as Partial<Row>,
    getValues,
    setValues(changes) {
      form.setValues(changes);
      drafts.set(key, form.getValues());
    },
    clear() {
      drafts.delete(key);
      restoreDraft();
    },
  };
}
