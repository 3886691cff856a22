import { Textarea, type TextareaProps } from '@mantine/core';
import { useMergedRef } from '@mantine/hooks';
import { type ReactNode, type Ref, useEffect, useRef, useState } from 'react';
import classes from '../layout/layout.module.css';
import { isSame } from './edit.ts';
import { readYaml, writeYaml } from './yaml-text.ts';

type CodeInputProps = TextareaProps & { ref?: Ref<HTMLTextAreaElement> };

export function CodeInput(props: CodeInputProps): ReactNode {
  return (
    <Textarea
      autosize
      minRows={2}
      maxRows={28}
      spellCheck={false}
      autoCapitalize="off"
      autoCorrect="off"
      classNames={{ input: classes.code }}
      {...props}
    />
  );
}

type YamlInputProps = Omit<CodeInputProps, 'value' | 'onChange'> & {
  value: unknown;
  onChange(value: unknown): void;
  /** See `readYaml`. */
  hasQuantities?: boolean;
};

/** Edits any JSON value as YAML. While the text cannot be read, its form cannot be sent. */
export function YamlInput({
  value = null,
  onChange,
  hasQuantities,
  error,
  ref,
  ...props
}: YamlInputProps): ReactNode {
  const input = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState<{ text: string; value: unknown; fault?: string }>();
  // The user's own text stands for as long as the value is the one that it gave.
  const shown = typed && isSame(typed.value, value) ? typed : undefined;
  const fault = shown?.fault;
  useEffect(() => input.current?.setCustomValidity(fault ?? ''), [fault]);

  function read(text: string): void {
    try {
      const next = readYaml(text, { hasQuantities });
      setTyped({ text, value: next });
      onChange(next);
    } catch (thrown) {
      setTyped({ text, value, fault: (thrown as Error).message });
    }
  }

  return (
    <CodeInput
      wrap="off"
      styles={{ input: { whiteSpace: 'pre' } }}
      {...props}
      ref={useMergedRef(input, ref)}
      value={shown?.text ?? writeYaml(value)}
      error={fault ?? error}
      onChange={(event) => read(event.currentTarget.value)}
    />
  );
}
