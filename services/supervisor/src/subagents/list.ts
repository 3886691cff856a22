import { chartGenerationAgent } from './chart-generation-agent.ts';
import { echartsAgent } from './echarts-agent.ts';
import { readSkill } from './read-skill.ts';
import { reportRunner } from './report-runner.ts';
import { sqlAgent } from './sql-agent.ts';
import type { Subagent } from './subagent.ts';
import { webSearchAgent } from './web-search-agent.ts';

/** Those that the planner delegates to. ChitChatAgent is the planner's own reply, so needs no tool. */
export const subagents: Subagent[] = [
  sqlAgent,
  chartGenerationAgent,
  echartsAgent,
  reportRunner,
  webSearchAgent,
  readSkill,
];
