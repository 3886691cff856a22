import type { ChangeEvent, WheelEvent } from 'react';
import type { KindTexts, Option } from './kind.ts';

/** The fields of a row that hold this type of value. */
export type FieldOf<Row, Value> = {
  [Field in keyof Row]-?: NonNullable<Row[Field]> extends Value ? Field : never;
}[keyof Row];

export interface Described {
  label?: string;
  description?: string;
  error?: string;
}

interface Input<Value, Change = Value> extends Described {
  value: Value;
  onChange(change: Change): void;
}

type Typing = ChangeEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>;

interface Flag extends Described {
  checked: boolean;
  onChange(event: ChangeEvent<HTMLInputElement>): void;
}

const numeric = {
  type: 'number',
  step: 'any',
  // Scrolling the page must not change the number that has the focus.
  onWheel: (event: WheelEvent<HTMLInputElement>): void => event.currentTarget.blur(),
};

/** Binds a field to an input: `<TextInput {...form.text('name')} />`. */
export interface FieldProps<Row> {
  describe(field: keyof Row): Described;
  text(field: FieldOf<Row, string>): Input<string, Typing>;
  number(field: FieldOf<Row, number>): Input<string, Typing> & typeof numeric;
  flag<Field extends keyof Row>(field: Field, on: Row[Field], off: Row[Field]): Flag;
  /** For a `NativeSelect`. `blank` is what choosing nothing is called, if that is allowed. */
  choice(
    field: FieldOf<Row, string>,
    options: Option[],
    blank?: string,
  ): Input<string, Typing> & { data: Option[] };
  /** For a `MultiSelect`. */
  choices(
    field: FieldOf<Row, string[]>,
    options: Option[],
  ): Input<string[]> & { data: Option[]; searchable: true };
  /** For an input that takes and gives the field's value as it is. */
  whole<Field extends keyof Row>(field: Field): Input<Row[Field] | undefined, unknown>;
}

interface Binding<Row> {
  values: Partial<Row>;
  set(changes: Partial<Row>): void;
  texts: KindTexts<Row>['fields'];
  fieldErrors: Map<string, string>;
}

/** A value that is not on offer, perhaps since the user may not list it, stays chosen. */
export function withChosen(options: Option[], chosen: string[]): Option[] {
  const offered = new Set(options.map(({ value }) => value));
  const others = chosen.filter((value) => value && !offered.has(value));
  return [...options, ...others.map((value) => ({ value, label: value }))];
}

export function fieldProps<Row>({
  values,
  set,
  texts,
  fieldErrors,
}: Binding<Row>): FieldProps<Row> {
  const put = (field: keyof Row, value: unknown): void => set({ [field]: value } as Partial<Row>);

  function describe(field: keyof Row): Described {
    const [label = String(field), description] = texts[field] ?? [];
    return { label, description, error: fieldErrors.get(String(field)) };
  }

  function input<Value>(field: keyof Row, blank: Value): Input<Value, unknown> {
    const value = (values[field] ?? blank) as Value;
    return { ...describe(field), value, onChange: (next) => put(field, next) };
  }

  function text(field: keyof Row): Input<string, Typing> {
    return { ...input(field, ''), onChange: (event) => put(field, event.currentTarget.value) };
  }

  return {
    describe,
    text,
    whole: (field) => input(field, undefined),
    number: (field) => ({
      ...input(field, ''),
      ...numeric,
      onChange: ({ currentTarget: { value } }) => put(field, value && Number(value)),
    }),
    flag: (field, on, off) => ({
      ...describe(field),
      checked: values[field] === on,
      onChange: (event) => put(field, event.currentTarget.checked ? on : off),
    }),
    choice(field, options, blank) {
      const props = text(field);
      const nothing =
        blank !== undefined || !props.value ? [{ value: '', label: blank ?? '' }] : [];
      return { ...props, data: [...nothing, ...withChosen(options, [props.value])] };
    },
    choices(field, options) {
      const props = input<string[]>(field, []);
      return { ...props, data: withChosen(options, props.value), searchable: true };
    },
  };
}
