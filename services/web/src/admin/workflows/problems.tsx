import { Stack, UnstyledButton } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { Path, Problem } from '@tallybus/contracts/workflow/definition';
import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { Failed } from '../../shell/states.tsx';
import { Verdict } from '../layout/notes.tsx';
import { usePermission } from '../records/kind.ts';
import { sketchSteps } from './draft-steps.ts';
import { useWorkflowTexts } from './texts.ts';
import { type Workflow, workflows } from './workflow.ts';

type Check = UseQueryResult<{ problems: Problem[] }>;

/** What a save would refuse, checked whenever the typing pauses. */
export function useProblems({ agentId, definition }: Partial<Workflow>): Check {
  const [body] = useDebouncedValue(
    JSON.stringify({ agentId: agentId || undefined, definition }),
    400,
  );
  const hasSteps = sketchSteps(JSON.parse(body).definition).length > 0;
  return useQuery({
    queryKey: ['workflow check', body],
    queryFn: () =>
      client.call<{ problems: Problem[] }>('POST', `${workflows.path}/validate`, JSON.parse(body)),
    enabled: usePermission(workflows)('add') && hasSteps,
    placeholderData: hasSteps ? keepPreviousData : undefined,
  });
}

export function Problems({
  check,
  onChoose,
}: {
  check: Check;
  onChoose(path: Path): void;
}): ReactNode {
  const t = useWorkflowTexts();
  if (check.error) return <Failed error={check.error} retry={check.refetch} />;
  return (
    <Stack gap="xs" role="status">
      {check.data?.problems.length === 0 && <Verdict success title={t.noProblems} />}
      {check.data?.problems.map(({ step, path, message }) => (
        <UnstyledButton key={`${path} ${message}`} onClick={() => onChoose(path)}>
          <Verdict success={false} title={(step ? [step, ...path.slice(2)] : path).join('.')}>
            {message}
          </Verdict>
        </UnstyledButton>
      ))}
    </Stack>
  );
}
