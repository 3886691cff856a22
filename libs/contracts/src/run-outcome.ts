import type { AnswerPart } from './answer-parts.ts';
import type { ChartSpec } from './chart.ts';
import type { AccessSnapshot } from './data-access.ts';
import type { Failure } from './errors.ts';
import type { EndStatus, StepStatus, Usage } from './events.ts';

/** A step as run history shows it. */
export interface StepSummary {
  stepId: string;
  agent: string;
  status?: StepStatus;
  error?: Failure;
  startedAt: number;
  durationMs?: number;
  queries: { resultId: string; sql: string; rowCount: number; intermediate: boolean }[];
  charts: { resultId: string; spec: ChartSpec }[];
  tools?: { tool: string; readOnly: boolean }[];
}

/** What later turns of the session know of an answer. */
export interface TurnSummary {
  /** The answer for a prompt: its prose, and each result's id, SQL, columns and chart spec. */
  text: string;
  latestResultId?: string;
  /** The last report request, on which a follow-up builds. */
  reportRequest?: unknown;
}

export interface RunOutcome {
  status: EndStatus;
  content: string;
  parts?: AnswerPart[];
  error?: Failure;
  usage: Usage;
  steps: StepSummary[];
  recollection: TurnSummary;
  stamps: AccessSnapshot[];
}
