import { NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import type { Field, Fields, FieldValues } from '@tallybus/contracts/workflow/fields';
import type { ReactNode } from 'react';
import { useTexts } from './texts.ts';

const prefix = 'input.';

/** A number stays text, so that none of its digits is lost. An empty box is no value. */
export function readInputs(fields: Fields, form: FormData): FieldValues {
  const values = Object.entries(fields).flatMap(([name, { type }]) => {
    const text = String(form.get(prefix + name) ?? '').trim();
    return text === '' ? [] : [[name, type === 'boolean' ? text === 'true' : text]];
  });
  return Object.fromEntries(values);
}

export function WorkflowInputs({
  fields,
  values,
}: {
  fields: Fields;
  values?: FieldValues;
}): ReactNode {
  const entries = Object.entries(fields);
  if (entries.length === 0) return null;
  return (
    <SimpleGrid
      cols={{ base: 2, sm: 3 }}
      spacing="xs"
      p={6}
      mah="35dvh"
      style={{ overflowY: 'auto', alignItems: 'start' }}
    >
      {entries.map(([name, field]) => (
        <Input key={name} name={name} field={field} value={values?.[name] ?? field.default} />
      ))}
    </SimpleGrid>
  );
}

function Input({ name, field, value }: { name: string; field: Field; value: unknown }): ReactNode {
  const t = useTexts();
  const shared = {
    name: prefix + name,
    label: field.label ?? name,
    description: field.description,
    inputWrapperOrder: ['label', 'input', 'description'] as ('label' | 'input' | 'description')[],
    size: 'xs',
    required: !field.optional && field.default === undefined,
    defaultValue: String(value ?? ''),
  };
  const yesOrNo = [
    { value: 'true', label: t.yes },
    { value: 'false', label: t.no },
  ];
  const choices = field.type === 'boolean' ? yesOrNo : field.options;
  if (choices)
    return (
      <NativeSelect {...shared} data={field.default === undefined ? ['', ...choices] : choices} />
    );
  if (field.type !== 'number') return <TextInput {...shared} type={field.type} />;
  return (
    <TextInput
      {...shared}
      inputMode="decimal"
      pattern="\s*-?\d+(\.\d+)?\s*"
      title={t.numberFormat}
    />
  );
}
