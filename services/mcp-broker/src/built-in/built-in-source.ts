import { once } from 'node:events';
import type { Bus } from '@tallybus/bus/bus';
import { TallybusError, toFailure } from '@tallybus/contracts/errors';
import type { ToolOutput } from '@tallybus/contracts/mcp';
import { validate } from '@tallybus/contracts/validate';
import { z } from 'zod';
import type { Invocation, ToolSource } from '../tool-source.ts';
import type { BuiltInTool, ToolContext } from './built-in-tool.ts';
import { findBuiltInTool } from './built-in-tools.ts';

export function builtInSource(recordName: string, bus: Bus): ToolSource {
  const tool = findBuiltInTool(recordName);
  if (!tool) throw new TallybusError('not_found', `${recordName} is no longer built in.`);
  return {
    async functions() {
      const { $schema: _, ...parameters } = z.toJSONSchema(tool.parameters, { io: 'input' });
      const { functionName = tool.name, description, readOnly } = tool;
      return [{ name: functionName, description, parameters, readOnly }];
    },
    call: (invocation) => runBuiltIn(tool, invocation, bus),
  };
}

async function runBuiltIn(
  tool: BuiltInTool,
  invocation: Invocation,
  bus: Bus,
): Promise<ToolOutput> {
  const input = validate(tool.parameters, invocation.request.arguments);
  const timeout = AbortSignal.timeout(invocation.timeoutMs);
  const signal = AbortSignal.any([invocation.signal, timeout]);
  signal.throwIfAborted();
  try {
    // The race ends the call even if the tool ignores its signal.
    const output = await Promise.race([
      tool.run(input, getContext({ ...invocation, signal }, bus)),
      once(signal, 'abort').then(() => Promise.reject(signal.reason)),
    ]);
    return { status: 'ok', ...output };
  } catch (error) {
    if (timeout.aborted) {
      const text = `${tool.name} gave no answer within ${invocation.timeoutMs / 1000} s.`;
      return { status: tool.readOnly ? 'failed' : 'unknown', text };
    }
    if (!(error instanceof TallybusError)) throw error;
    return { status: 'failed', text: toFailure(error).message };
  }
}

function getContext({ request, user, signal }: Invocation, bus: Bus): ToolContext {
  const { access, dataSourceId, runId } = request;
  const { userName, roles, attributes } = user;
  return {
    caller: { tenantId: access.tenantId, userId: access.userId, userName, roles, attributes },
    dataAccess() {
      if (dataSourceId) return { ...access, dataSourceId };
      throw new TallybusError('no_data_source', 'This agent has no data source.');
    },
    runId,
    bus,
    signal,
  };
}
