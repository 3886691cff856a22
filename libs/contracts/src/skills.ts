import { z } from 'zod';
import { defineRequest } from './subject.ts';

export const skillSchema = z.object({
  name: z.string(),
  description: z.string(),
  /** Words or phrases in a question that call for the skill. */
  keywords: z.array(z.string()),
  instructions: z.string(),
});
export type Skill = z.infer<typeof skillSchema>;

export const listSkills = defineRequest({
  name: 'tallybus.mcp.skills',
  /** Without `names`, all of them. */
  request: z.object({ names: z.array(z.string()).optional() }),
  reply: z.object({ skills: z.array(skillSchema) }),
  idempotent: true,
});
