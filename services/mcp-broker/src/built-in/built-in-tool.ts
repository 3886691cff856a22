import type { Bus } from '@tallybus/bus/bus';
import type { DataAccess, UserAttributes } from '@tallybus/contracts/data-access';
import type { Identity } from '@tallybus/contracts/identity';
import type { ToolOutput } from '@tallybus/contracts/mcp';
import type { z } from 'zod';

/** Read from the control database for each call. Neither the model nor the client has a say. */
export interface Caller extends Identity {
  userName: string;
  roles: string[];
  attributes: UserAttributes;
}

export interface ToolContext {
  caller: Caller;
  /** The caller's access to the agent's data source. Throws if the agent has none. */
  dataAccess(): DataAccess;
  runId: string | undefined;
  bus: Bus;
  /** Aborts when the run is cancelled or the call times out. */
  signal: AbortSignal;
}

export interface BuiltInTool<Parameters extends z.ZodObject = z.ZodObject> {
  /** The name of its record. */
  name: string;
  /** What the model calls it, if not `name`. */
  functionName?: string;
  description: string;
  parameters: Parameters;
  /** Otherwise each call waits for the user's approval, and is never repeated. */
  readOnly: boolean;
  /** Withheld from an agent that is limited to its reports. */
  exposesSql?: boolean;
  /** The message of a `TallybusError` reaches the model. That of any other error does not. */
  run(input: z.output<Parameters>, context: ToolContext): Promise<Omit<ToolOutput, 'status'>>;
}

export function defineBuiltInTool<Parameters extends z.ZodObject>(
  tool: BuiltInTool<Parameters>,
): BuiltInTool<Parameters> {
  return tool;
}
