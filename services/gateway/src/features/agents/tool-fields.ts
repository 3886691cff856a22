import { createFieldError } from '@tallybus/contracts/errors';
import { listSkills } from '@tallybus/contracts/skills';
import type { agents } from '@tallybus/store/tables/agents';
import { z } from 'zod';
import { idList, nameField } from '../../crud/fields.ts';
import type { SaveContext } from '../../crud/resource.ts';

/** The fields by which an agent selects tools and skills. */
export const agentToolFields = {
  mcpToolIds: idList,
  mcpFunctions: z
    .record(z.string().max(19), z.array(nameField(200)).max(500))
    .optional()
    .describe('By tool id, the only functions to offer; by default all'),
  skillNames: z.array(nameField(100)).max(50).default([]),
};

type ToolSelection = z.output<z.ZodObject<typeof agentToolFields>>;

/** Validates only added values, so that a skill deleted from disk does not block other edits. */
export async function checkAgentTools(
  { mcpToolIds, mcpFunctions = {}, skillNames }: ToolSelection,
  { existing, gateway }: SaveContext<typeof agents>,
): Promise<void> {
  // A mistyped id would leave the intended tool with all of its functions.
  const unselectedToolId = Object.keys(mcpFunctions).find(
    (id) => !mcpToolIds.includes(id) && !existing?.mcpFunctions?.[id],
  );
  if (unselectedToolId !== undefined) {
    throw createFieldError(
      'mcpFunctions',
      'tool_not_selected',
      `${unselectedToolId} is not in mcpToolIds.`,
      { id: unselectedToolId },
    );
  }

  const addedSkillNames = skillNames.filter((name) => !existing?.skillNames.includes(name));
  if (addedSkillNames.length === 0) return;
  const { skills } = await gateway.bus.request(listSkills, {}, { noResponderTimeoutMs: 1000 });
  const availableSkillNames = skills.map(({ name }) => name);
  const unknownSkillName = addedSkillNames.find((name) => !availableSkillNames.includes(name));
  if (unknownSkillName === undefined) return;
  const message = `there is no skill "${unknownSkillName}". Available: ${availableSkillNames.join(', ')}.`;
  throw createFieldError('skillNames', 'unknown_reference', message, {
    noun: 'skill',
    value: unknownSkillName,
    available: availableSkillNames,
  });
}
