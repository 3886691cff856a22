import type { WorkflowStep } from '@tallybus/contracts/workflow/definition';
import type { Field, Fields } from '@tallybus/contracts/workflow/fields';

/** `unknown` is a cell or a part of a tool's JSON, whose type shows only in a run. */
export type ValueType = Field['type'] | 'table' | 'unknown';

export interface Output {
  type: ValueType;
  options?: string[];
  /** It is followed by a further name, as in `first.region`. */
  hasParts?: boolean;
}

const textOutput: Record<string, Output> = { text: { type: 'text' } };

const tableOutputs: Record<string, Output> = {
  rowCount: { type: 'number' },
  empty: { type: 'boolean' },
  truncated: { type: 'boolean' },
  first: { type: 'unknown', hasParts: true },
  table: { type: 'table' },
};

export function returnsRows(step: WorkflowStep): boolean {
  if (step.kind === 'subagent') return step.agent === 'SqlAgent' || step.agent === 'EchartsAgent';
  return step.kind === 'sql' || step.kind === 'report';
}

/** Returns the outputs of a successful `step`. A failed step has only `error`. */
export function getStepOutputs(step: WorkflowStep): Record<string, Output> | Fields {
  switch (step.kind) {
    case 'extract':
      return step.fields;
    case 'report':
      return { ...tableOutputs, noData: { type: 'text' } };
    case 'sql':
      return tableOutputs;
    case 'knowledge':
      return { ...textOutput, count: { type: 'number' } };
    case 'tool':
      return { ...textOutput, json: { type: 'unknown', hasParts: true } };
    case 'subagent':
      if (step.agent === 'ChartGenerationAgent') return {};
      return returnsRows(step) ? tableOutputs : textOutput;
    case 'read':
    case 'branch':
    case 'chart':
    case 'approval':
    case 'answer':
      return {};
  }
}
