import { Button, Group, Stack } from '@mantine/core';
import type { ModelTestResult } from '@tallybus/gateway/api-types';
import type { UseMutationResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useAction } from '../../api/requests.ts';
import { Failed } from '../../shell/states.tsx';
import { formatDuration } from '../../texts/format.ts';
import { Verdict } from '../layout/notes.tsx';
import { Lines } from '../layout/panels.tsx';
import { models } from './model.ts';
import { useModelTexts } from './texts.ts';

type Test = UseMutationResult<ModelTestResult, Error, string>;

export function useModelTest(): Test {
  return useAction(
    (id: string) => client.call<ModelTestResult>('POST', `${models.path}/${id}/test`),
    {
      showsError: true,
    },
  );
}

export function ModelChecks({ test: { data, error } }: { test: Test }): ReactNode {
  const t = useModelTexts();
  if (error) return <Failed error={error} />;
  if (!data) return null;
  return (
    <Lines role="status">
      {data.checks.map(({ name, success, message, durationMs }) => (
        <Verdict
          key={name}
          success={success}
          title={`${t.checks[name] ?? name} · ${formatDuration(durationMs)}`}
        >
          {message}
        </Verdict>
      ))}
    </Lines>
  );
}

export function ModelTest({ id }: { id: string }): ReactNode {
  const t = useModelTexts();
  const test = useModelTest();
  return (
    <Stack>
      <Group>
        <Button variant="default" loading={test.isPending} onClick={() => test.mutate(id)}>
          {t.runTest}
        </Button>
      </Group>
      <ModelChecks test={test} />
    </Stack>
  );
}
