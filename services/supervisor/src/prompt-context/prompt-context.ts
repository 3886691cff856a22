import { DateTime } from 'luxon';
import { reportSection } from '../reports/report-section.ts';
import type { Run } from '../run/run.ts';
import { formatUnavailableToolsSection } from './mcp-offer.ts';
import { formatSkillsSection } from './skills.ts';
import { formatSourceSection, loadSource } from './source.ts';
import { formatValueMatchesSection } from './value-matches.ts';

type Section = (run: Run, schemaTokens?: number) => Promise<string | undefined>;

/** From the most stable to the least, so that providers can cache the start of a prompt. */
const sections: Section[] = [
  instructionsSection,
  formatSourceSection,
  reportSection,
  dateSection,
  formatUnavailableToolsSection,
  formatSkillsSection,
  formatValueMatchesSection,
];

/** What the planner and every subagent are told about the agent and its data. */
export async function loadPromptContext(run: Run, schemaTokens?: number): Promise<string> {
  const texts = await Promise.all(sections.map((section) => section(run, schemaTokens)));
  return texts.filter(Boolean).join('\n\n');
}

async function instructionsSection({ job }: Run): Promise<string | undefined> {
  return job.agent?.systemPrompt && `# Your owner's instructions\n${job.agent.systemPrompt}`;
}

async function dateSection(run: Run): Promise<string> {
  const source = await run.load(loadSource);
  const zone = 'timezone' in source ? source.timezone : 'UTC';
  const now = DateTime.fromMillis(run.job.admittedAt, { zone, locale: 'en-US' });
  return `Today is ${now.toFormat('cccc, yyyy-MM-dd')}, in time zone ${zone}.`;
}
