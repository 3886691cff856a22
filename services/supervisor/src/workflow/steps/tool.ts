import { TallybusError } from '@tallybus/contracts/errors';
import type { OfferedTool, ToolOffer } from '@tallybus/contracts/mcp';
import type { StepOf } from '@tallybus/contracts/workflow/definition';
import { loadToolOffer } from '../../prompt-context/mcp-offer.ts';
import type { Step } from '../../run/step.ts';
import { useMcpTool } from '../../tools/mcp-tools.ts';
import { type Done, done, type Flow } from '../flow.ts';
import { jsonPart, toValue } from '../value.ts';

export async function toolStep(step: Step, saved: StepOf<'tool'>, flow: Flow): Promise<Done> {
  const { run } = step;
  // Logged, so that a resumed run meets the same tool with the same need of approval.
  const tool = await step.once(async () => choose(await run.load(loadToolOffer), saved));
  const outputsBefore = run.toolOutputs.length;
  const shown = await useMcpTool(step, tool, JSON.stringify(flow.json(saved.arguments) ?? {}));
  const text = run.toolOutputs[outputsBefore] ?? shown;
  return done({ outputs: { text: () => toValue(text), json: (parts) => jsonPart(text, parts) } });
}

function choose({ tools, unavailable }: ToolOffer, { tool, server }: StepOf<'tool'>): OfferedTool {
  const [found, rival] = tools.filter(
    (one) => one.function === tool && (server ?? one.recordName) === one.recordName,
  );
  if (found && !rival) return found;
  const message = rival
    ? `Several servers have ${tool}. Name one in the step's "server".`
    : `The agent has no tool ${tool} now. It has: ${tools.map((one) => one.function).join(', ') || 'none'}.`;
  const outages = unavailable.map(({ recordName, reason }) => `${recordName}: ${reason}`);
  throw new TallybusError('tool_failed', [message, ...outages].join(' '));
}
