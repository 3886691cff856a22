import { Button, Group, NativeSelect, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Option } from '../records/kind.ts';
import { submitting } from '../records/on-submit.ts';
import { useGuideTexts } from './texts.ts';

interface StepFormProps {
  verb: string;
  isBusy: boolean;
  isDisabled?: boolean;
  onSubmit(): void;
  /** Another way on. */
  other?: ReactNode;
  children: ReactNode;
}

export function StepForm({
  verb,
  isBusy,
  isDisabled,
  onSubmit,
  other,
  children,
}: StepFormProps): ReactNode {
  return (
    <Stack component="form" onSubmit={submitting(() => !isBusy && onSubmit())}>
      {children}
      <Group gap="xs">
        <Button type="submit" loading={isBusy} disabled={isDisabled}>
          {verb}
        </Button>
        {other}
      </Group>
    </Stack>
  );
}

interface ExistingChoiceProps {
  label: string;
  options: Option[];
  value: string;
  onChange(id: string): void;
}

/** One of the records that there are, or with an empty value a new one. */
export function ExistingChoice({ options, onChange, ...props }: ExistingChoiceProps): ReactNode {
  const t = useGuideTexts();
  if (options.length === 0) return null;
  return (
    <NativeSelect
      {...props}
      data={[{ value: '', label: t.aNewOne }, ...options]}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
