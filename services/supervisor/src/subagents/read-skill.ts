import { z } from 'zod';
import { formatSkill, loadSkills } from '../prompt-context/skills.ts';
import { noSuchTool } from '../tools/tool-arguments.ts';
import { defineSubagent } from './subagent.ts';

/** Hands the planner the instructions of a skill that the question did not plainly call for. */
export const readSkill = defineSubagent({
  name: 'readSkill',
  arguments: z.object({ name: z.string() }).transform(({ name }) => ({ name, final: false })),
  finalByDefault: false,
  async describe(run) {
    const { closed } = await run.load(loadSkills);
    if (closed.length === 0) return undefined;
    const lines = closed.map(({ name, description }) => `- ${name}: ${description}`);
    return [
      'If one of these skills fits the question, read it before anything else.',
      ...lines,
    ].join('\n');
  },
  async perform(step, { name }) {
    const text = await step.once(async () => {
      const { open, closed } = await step.run.load(loadSkills);
      const skill = [...open, ...closed].find((candidate) => candidate.name === name);
      if (!skill) throw noSuchTool(name, closed);
      return formatSkill(skill);
    });
    return { status: 'completed', report: () => text };
  },
});
