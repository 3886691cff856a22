import type { ChatTool } from '@tallybus/model/messages';
import type { z } from 'zod';
import { inToolSpan } from '../run/span-attributes.ts';
import type { StepOutcome } from '../run/step.ts';
import { parseArguments, toolParameters } from './tool-arguments.ts';

/** Text for the subagent's model to read, or an outcome that ends its step. */
export type ToolResult = string | StepOutcome;

/** A tool in a subagent's own loop. A `TallybusError` that it throws is shown to the model. */
export interface Tool extends ChatTool {
  call(argumentsJson: string): Promise<ToolResult>;
}

export interface ToolKind<Arguments> {
  /** Makes the tool for one step. */
  with(act: (args: Arguments) => Promise<ToolResult>): Tool;
}

export function defineTool<Schema extends z.ZodType>(
  name: string,
  description: string,
  schema: Schema,
): ToolKind<z.output<Schema>> {
  const parameters = toolParameters(schema);
  return {
    with: (act) => ({
      name,
      description,
      parameters,
      call: (json) => inToolSpan(name, async () => act(parseArguments(schema, json))),
    }),
  };
}
