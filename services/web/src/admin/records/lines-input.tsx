import { Textarea } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { isSame } from './edit.ts';
import type { Described } from './field-props.ts';

interface LinesInputProps extends Described {
  value: string[] | undefined;
  onChange(lines: string[]): void;
}

function getLines(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim() || []);
}

/** A list of texts, one a line. */
export function LinesInput({ value = [], onChange, ...described }: LinesInputProps): ReactNode {
  const [typed, setTyped] = useState('');
  return (
    <Textarea
      {...described}
      autosize
      minRows={2}
      value={isSame(getLines(typed), value) ? typed : value.join('\n')}
      onChange={({ currentTarget: { value: text } }) => {
        setTyped(text);
        onChange(getLines(text));
      }}
    />
  );
}
