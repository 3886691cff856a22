import type { ServerResponse } from 'node:http';
import type { CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { failureSchema, TallybusError } from '@tallybus/contracts/errors';
import type { AgentSnapshot } from '@tallybus/contracts/job';
import { listNames, pickByName } from '@tallybus/runtime/pick-by-name';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { listNamedAgents } from '../../features/agents/service.ts';
import { snapshotAgent } from '../../features/runs/snapshot-target.ts';
import type { Gateway } from '../../gateway.ts';
import { reportFailure } from '../../http/errors.ts';

export const agentArgument = z
  .string()
  .max(200)
  .optional()
  .describe('A name or id from listAgents. Not needed if there is only one');

export interface ToolDefinition<Input extends z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  output: z.ZodObject;
  /** Set if the tool is not read-only. */
  hasSideEffects?: true;
}

/** Clients on the 1.x SDK also validate a failure against the output schema, so it allows `error`. */
export function defineOutput(shape: Record<string, z.ZodType>): z.ZodObject {
  const required = Object.keys(shape).filter((key) => !shape[key]?.safeParse(undefined).success);
  return z
    .object(shape)
    .partial()
    .extend({ error: failureSchema.optional() })
    .meta({ anyOf: [{ required }, { required: ['error'] }] });
}

export interface Call {
  signal: AbortSignal;
  /** Sends a progress notification if the client supplied a progress token. */
  progress(message: string): Promise<void>;
}

interface Context {
  server: McpServer;
  gateway: Gateway;
  caller: Caller;
  response: ServerResponse;
}

/** The tools of one request, which act as its caller. */
export class ToolRegistry {
  readonly context: Context;

  constructor(context: Context) {
    this.context = context;
  }

  /** A failure becomes a result, which the calling model can read and act on. */
  add<Input extends z.ZodObject>(
    { name, description, input, output, hasSideEffects }: ToolDefinition<Input>,
    handler: (input: z.output<Input>, call: Call) => Promise<Record<string, unknown>>,
  ): void {
    const { server, gateway } = this.context;
    const annotations = hasSideEffects ? {} : { readOnlyHint: true, openWorldHint: false };
    const config = {
      description,
      inputSchema: input as z.ZodObject,
      outputSchema: output,
      annotations,
    };
    server.registerTool(name, config, async (toolInput, { mcpReq }): Promise<CallToolResult> => {
      const { signal } = mcpReq;
      const progressToken = mcpReq._meta?.progressToken;
      let count = 0;
      const progress = async (message: string): Promise<void> => {
        if (progressToken === undefined) return;
        const params = { progressToken, progress: ++count, message };
        await mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
      };
      try {
        return toToolResult(await handler(toolInput as z.output<Input>, { signal, progress }));
      } catch (error) {
        if (signal.aborted) throw error;
        return { ...toToolResult({ error: reportFailure(error, gateway.logger) }), isError: true };
      }
    });
  }

  /** The agent as a run would get it, if the caller may ask it. */
  async agent(nameOrId: string | undefined): Promise<AgentSnapshot & { hasModel: boolean }> {
    const { caller } = this.context;
    const all = await listNamedAgents(caller);
    const { found, problem } =
      nameOrId === undefined
        ? {
            found: all.length === 1 ? all[0] : undefined,
            problem: `Name an agent. Available: ${listNames(all)}.`,
          }
        : pickByName(all, nameOrId, 'agent');
    if (!found) throw new TallybusError('agent_not_found', problem);
    const { agent, model } = await snapshotAgent(caller, found.id);
    return { ...agent, hasModel: model !== undefined };
  }
}

function toToolResult(data: Record<string, unknown>): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data };
}
