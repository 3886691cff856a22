import { Checkbox, MultiSelect, Stack } from '@mantine/core';
import type { SkillOption, ToolOption } from '@tallybus/gateway/api-types';
import type { ReactNode } from 'react';
import { useGet } from '../../api/requests.ts';
import { withChosen } from '../records/field-props.ts';
import { getLabel, usePermission } from '../records/kind.ts';
import type { RecordForm } from '../records/use-record-form.ts';
import { FunctionsInput } from '../tools/functions-input.tsx';
import { type Agent, agents } from './agent.ts';
import { useAgentTexts } from './texts.ts';

export function AgentTools({ form }: { form: RecordForm<Agent> }): ReactNode {
  const t = useAgentTexts();
  const enabled = usePermission(agents)('list');
  const tools = useGet<ToolOption[]>('/mcp/tool/options', undefined, { enabled }).data ?? [];
  const skills =
    useGet<SkillOption[]>('/agent/agent/skillOptions', undefined, { enabled }).data ?? [];
  const { mcpToolIds = [], mcpFunctions } = form.values;
  const options = withChosen(
    tools.map(({ id, name }) => ({ value: id, label: name })),
    mcpToolIds,
  );

  function narrow(toolId: string, names: string[] | undefined): void {
    const { [toolId]: _before, ...others } = mcpFunctions ?? {};
    form.set({ mcpFunctions: names ? { ...others, [toolId]: names } : others });
  }

  function choose(ids: string[]): void {
    const kept = Object.entries(mcpFunctions ?? {}).filter(([id]) => ids.includes(id));
    form.set({ mcpToolIds: ids, ...(mcpFunctions && { mcpFunctions: Object.fromEntries(kept) }) });
  }

  return (
    <>
      <MultiSelect {...form.choices('mcpToolIds', options)} onChange={choose} />
      {mcpToolIds.map((id) => {
        const [names, tool = id] = [mcpFunctions?.[id], getLabel(options, id)];
        return (
          <Stack key={id} gap="xs">
            <Checkbox
              label={t.someFunctions(tool)}
              checked={Boolean(names)}
              onChange={() => narrow(id, names ? undefined : [])}
            />
            {names && (
              <FunctionsInput
                toolId={id}
                label={t.functionsOf(tool)}
                value={names}
                onChange={(next) => narrow(id, next)}
              />
            )}
          </Stack>
        );
      })}
      <MultiSelect
        {...form.choices(
          'skillNames',
          skills.map(({ name }) => ({ value: name, label: name })),
        )}
      />
    </>
  );
}
