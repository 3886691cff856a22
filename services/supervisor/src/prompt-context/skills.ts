import { listSkills, type Skill } from '@tallybus/contracts/skills';
import type { Run } from '../run/run.ts';
import { stepFailure } from '../run/step.ts';
import { brokerNoResponderTimeoutMs } from './mcp-offer.ts';
import { isSkillRelevant } from './skill-match.ts';

const maxPromptLength = 16_000;

interface SkillShelf {
  /** The question calls for these, so they go into the prompt and cost no model call. */
  open: Skill[];
  /** The planner sees their descriptions, and can ask for one. */
  closed: Skill[];
  missing: string[];
}

/** For an agent that has no skills, the broker is not asked. */
export async function loadSkills(run: Run): Promise<SkillShelf> {
  const names = run.job.agent?.skillNames ?? [];
  const skills = names.length > 0 ? await fetchSkills(run, names) : [];
  const missing = names.filter((name) => !skills.some((skill) => skill.name === name));
  const shelf: SkillShelf = { open: [], closed: [], missing };
  let room = maxPromptLength;
  for (const skill of skills) {
    const opens = skill.instructions.length <= room && isSkillRelevant(skill, run.job.question);
    if (opens) room -= skill.instructions.length;
    shelf[opens ? 'open' : 'closed'].push(skill);
  }
  return shelf;
}

export async function formatSkillsSection(run: Run): Promise<string> {
  const { open, missing } = await run.load(loadSkills);
  const absences = missing.map(
    (name) => `The skill ${name} could not be loaded. If it bears on the question, say so.`,
  );
  return [...open.map(formatSkill), ...absences].join('\n\n');
}

export function formatSkill({ name, instructions }: Skill): string {
  const limits = 'Follow it where it applies. You cannot run its scripts or open its files.';
  return `# Skill: ${name}\n${limits}\n\n${instructions}`;
}

async function fetchSkills(run: Run, names: string[]): Promise<Skill[]> {
  try {
    const options = { noResponderTimeoutMs: brokerNoResponderTimeoutMs };
    return (await run.request(listSkills, { names }, options)).skills;
  } catch (error) {
    run.logger.warn({ error: stepFailure(run, error).code }, 'skills were not loaded');
    return [];
  }
}
