import { TagsInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Described } from '../records/field-props.ts';
import { useToolTest } from './tool.ts';

interface FunctionsInputProps extends Described {
  /** Absent for a tool that is not saved yet. */
  toolId: string | undefined;
  value: string[] | undefined;
  onChange(names: string[]): void;
}

/** Offers the names that the server lists, and takes any other, since the server may be down. */
export function FunctionsInput({ toolId, value = [], ...props }: FunctionsInputProps): ReactNode {
  const [wasOpened, setWasOpened] = useState(false);
  const { data } = useToolTest(toolId ?? '', wasOpened && toolId !== undefined);
  const names = [...new Set(data?.functions.map(({ name }) => name))];
  return <TagsInput {...props} value={value} data={names} onFocus={() => setWasOpened(true)} />;
}
