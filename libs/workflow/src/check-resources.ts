import { grains, type ReportDefinition } from '@tallybus/contracts/report-definition';
import type { Path, StepOf, WorkflowStep } from '@tallybus/contracts/workflow/definition';
import type { ReportProblem } from './scope.ts';
import { findReferences } from './template.ts';

/** The resources configured on a workflow's agent. */
export interface AgentResources {
  model: boolean;
  sql: boolean;
  knowledge: boolean;
  tools: boolean;
  /** By name. */
  reports: Map<string, ReportDefinition>;
}

type Resource = Exclude<keyof AgentResources, 'reports'>;

const missingResourceMessages: Record<Resource, string> = {
  model: 'has no model',
  sql: 'has no data source, or is limited to its reports',
  knowledge: 'has no knowledge base',
  tools: 'has no tools',
};

const resourcesBySubagent: Record<StepOf<'subagent'>['agent'], Resource[]> = {
  SqlAgent: ['model', 'sql'],
  EchartsAgent: ['model', 'sql'],
  ChartGenerationAgent: ['model'],
  WebSearchAgent: ['model', 'tools'],
  ChitChatAgent: ['model'],
};

const resourcesByKind: Partial<Record<WorkflowStep['kind'], Resource[]>> = {
  extract: ['model'],
  sql: ['sql'],
  knowledge: ['knowledge'],
  tool: ['tools'],
};

export function checkResources(
  step: WorkflowStep,
  has: AgentResources,
  reportProblem: ReportProblem,
): void {
  const needs =
    step.kind === 'subagent' ? resourcesBySubagent[step.agent] : resourcesByKind[step.kind];
  for (const need of needs ?? []) {
    if (!has[need])
      reportProblem(['kind'], `The workflow's agent ${missingResourceMessages[need]}.`);
  }
  if (step.kind !== 'read' && step.kind !== 'report') return;
  if (has.reports.size === 0) reportProblem(['kind'], "The workflow's agent has no reports.");
  else if (step.report) {
    const report = has.reports.get(step.report);
    if (!report) reportProblem(['report'], formatUnknownName(step.report, [...has.reports.keys()]));
    else if (step.kind === 'report') checkNames(step, report, reportProblem);
  }
}

function checkNames(
  step: StepOf<'report'>,
  report: ReportDefinition,
  reportProblem: ReportProblem,
): void {
  const metrics = Object.keys(report.metrics);
  const dimensions = Object.keys(report.dimensions ?? {});
  const groups = [...dimensions, ...(report.time ? grains : [])];
  const check = (path: Path, name: string, known: string[]): void => {
    if (!known.includes(name)) reportProblem(path, formatUnknownName(name, known));
  };
  for (const [field, known] of [
    ['metrics', metrics],
    ['dimensions', groups],
  ] as const) {
    for (const [index, name] of step[field]?.entries() ?? []) {
      if (findReferences(name).length === 0) check([field, index], name, known);
    }
  }
  for (const name of Object.keys(step.filters ?? {})) {
    check(['filters', name], name, [...dimensions, ...metrics]);
  }
}

function formatUnknownName(name: string, known: string[]): string {
  return `There is no "${name}". Use one of: ${known.join(', ')}.`;
}
