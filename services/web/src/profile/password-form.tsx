import { Button, PasswordInput, Stack } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { client } from '../api/client.ts';
import { getFieldErrors } from '../api/field-errors.ts';
import { useAction } from '../api/requests.ts';
import { describeError } from '../texts/describe-error.ts';
import { useTexts } from './texts.ts';

export function PasswordForm(): ReactNode {
  const t = useTexts();
  const form = useForm({
    initialValues: { oldPassword: '', newPassword: '', again: '' },
    validate: { again: (again, { newPassword }) => (again === newPassword ? null : t.differs) },
  });
  const change = useAction(
    ({ again: _, ...body }: typeof form.values) =>
      client.call('PUT', '/system/user/profile/updatePwd', body),
    { done: t.changed, showsError: true, onSuccess: form.reset },
  );
  function onError(error: Error): void {
    const fieldErrors = getFieldErrors(error);
    if (fieldErrors.has('oldPassword')) form.setFieldError('oldPassword', t.notYours);
    else form.setFieldError('newPassword', fieldErrors.get('newPassword') ?? describeError(error));
  }
  const shared = { required: true, withAsterisk: false, autoComplete: 'new-password' };
  return (
    <form onSubmit={form.onSubmit((values) => change.mutate(values, { onError }))}>
      <Stack gap="sm" maw={360}>
        <PasswordInput
          {...shared}
          label={t.current}
          autoComplete="current-password"
          {...form.getInputProps('oldPassword')}
        />
        <PasswordInput {...shared} label={t.next} {...form.getInputProps('newPassword')} />
        <PasswordInput {...shared} label={t.again} {...form.getInputProps('again')} />
        <Button type="submit" variant="default" w="fit-content" mt={4} loading={change.isPending}>
          {t.change}
        </Button>
      </Stack>
    </form>
  );
}
