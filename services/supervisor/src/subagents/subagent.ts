import type { ChatTool } from '@tallybus/model/messages';
import { z } from 'zod';
import type { Run } from '../run/run.ts';
import type { Step, StepOutcome } from '../run/step.ts';
import { parseArguments, toolParameters } from '../tools/tool-arguments.ts';

/** The arguments that most subagents take. */
export const delegation = { task: z.string().optional(), final: z.boolean().optional() };

type CommonArguments = { final?: boolean; explore?: boolean };

interface Definition<Schema extends z.ZodType<CommonArguments>> {
  name: string;
  arguments: Schema;
  /** What the planner is shown in place of the JSON Schema of `arguments`. */
  parameters?: Record<string, unknown>;
  /** Whether its success ends the run when the planner does not say. */
  finalByDefault: boolean;
  /** Tells the planner what it does. With no description, it is not offered in this run. */
  describe(run: Run): Promise<string | undefined>;
  perform(step: Step, args: z.output<Schema>): Promise<StepOutcome>;
}

export interface Subagent {
  name: string;
  offer(run: Run): Promise<ChatTool | undefined>;
  perform(step: Step, argumentsJson: string): Promise<StepOutcome & { final: boolean }>;
}

export function defineSubagent<Schema extends z.ZodType<CommonArguments>>(
  definition: Definition<Schema>,
): Subagent {
  const { name, parameters = toolParameters(definition.arguments) } = definition;
  return {
    name,
    async offer(run) {
      const description = await definition.describe(run);
      return description ? { name, description, parameters } : undefined;
    },
    async perform(step, argumentsJson) {
      const args = parseArguments(definition.arguments, argumentsJson);
      const outcome = await definition.perform(step, args);
      // An exploratory query shows the user nothing, so it cannot end the run.
      return { ...outcome, final: !args.explore && (args.final ?? definition.finalByDefault) };
    },
  };
}
