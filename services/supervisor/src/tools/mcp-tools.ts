import { readResult } from '@tallybus/authorization/results';
import { TallybusError } from '@tallybus/contracts/errors';
import type { OfferedTool } from '@tallybus/contracts/mcp';
import { validate } from '@tallybus/contracts/validate';
import { z } from 'zod';
import { asData } from '../results/as-data.ts';
import { resultOutcome, showTable } from '../results/run-results.ts';
import { inToolSpan } from '../run/span-attributes.ts';
import type { Step } from '../run/step.ts';
import { callMcpTool } from './mcp-call.ts';

const maxErrorLength = 2000;
const objectSchema = z.record(z.string(), z.unknown());

/** Unlike our own tools' arguments, these are passed on untouched: null or "" may be meant. */
export function parseExactArguments(json: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(json.trim() || '{}');
  } catch {
    throw new TallybusError('invalid_request', 'The arguments are not valid JSON.');
  }
  return validate(objectSchema, value ?? {});
}

/** Calls a tool in a span of its own, and gives its output as a model is to read it. */
export function useMcpTool(step: Step, tool: OfferedTool, argumentsJson: string): Promise<string> {
  return inToolSpan(tool.name, async () => {
    const args = parseExactArguments(argumentsJson);
    const { status, text, resultId } = await callMcpTool(step, tool, args);
    if (status !== 'ok') throw new TallybusError('tool_failed', text.slice(0, maxErrorLength));
    if (resultId) return showQuery(step, resultId);
    step.run.toolOutputs.push(text);
    return asData(`output of ${tool.name}`, text);
  });
}

async function showQuery(step: Step, resultId: string): Promise<string> {
  const { supervisor, job, results } = step.run;
  const result = await results.obtain(step, async () => {
    const { data, stamps } = await readResult(supervisor.store, job.identity, resultId);
    return { result: data, stamps };
  });
  showTable(step, result);
  return resultOutcome(result).report();
}
