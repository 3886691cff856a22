import { chartSpecSchema } from '@tallybus/contracts/chart';
import { TallybusError } from '@tallybus/contracts/errors';
import type { RunEvent } from '@tallybus/contracts/events';
import { generatedId } from '@tallybus/contracts/ids';
import { maxHistoryTurns } from '@tallybus/contracts/job';
import { reportDataSchema } from '@tallybus/contracts/report-data';
import { chatRequestSchema } from '@tallybus/contracts/socket-frames';
import { z } from 'zod';
import { listNamedAgents } from '../../features/agents/service.ts';
import { admitRun } from '../../features/runs/admit.ts';
import { requireOwnRun } from '../../features/runs/require-own-run.ts';
import { streamForRequest } from '../../features/runs/stream-for-request.ts';
import { agentArgument, type Call, defineOutput, type ToolRegistry } from './tool-registry.ts';

const listAgents = {
  name: 'listAgents',
  description: 'Lists the agents that you may ask. Every other tool works through one of them.',
  input: z.strictObject({}),
  output: defineOutput({
    agents: z.array(z.object({ id: z.string(), name: z.string(), description: z.string() })),
  }),
};

const askAgent = {
  name: 'askAgent',
  description: 'Asks an agent in plain words. Gives its answer in Markdown, with the exact rows.',
  input: z.strictObject({
    agent: agentArgument,
    question: chatRequestSchema.shape.content,
    after: z
      .array(generatedId)
      .max(maxHistoryTurns)
      .optional()
      .describe('For a follow-up: the runId of each earlier answer, oldest first'),
  }),
  output: defineOutput({
    runId: z.string(),
    answer: z.string().describe('Markdown'),
    results: z.array(reportDataSchema),
    charts: z.array(z.object({ resultId: z.string().optional(), spec: chartSpecSchema })),
  }),
  hasSideEffects: true as const,
};

export function registerAgentTools(registry: ToolRegistry): void {
  const { gateway, caller, response } = registry.context;
  const { identity } = caller;

  registry.add(listAgents, async () => ({ agents: await listNamedAgents(caller) }));

  registry.add(askAgent, async ({ agent, question: content, after = [] }, call) => {
    const { id: agentId } = await registry.agent(agent);
    await Promise.all(after.map((runId) => requireOwnRun(gateway.store, identity, runId)));
    const earlier = after.map((runId) => ({ runId }));
    call.signal.throwIfAborted();
    const runEvents = await admitRun(gateway, identity, {
      content,
      agentId,
      earlier,
      canApprove: false,
    });
    return collectAnswer(streamForRequest(gateway, identity, runEvents, response), call);
  });
}

async function collectAnswer(
  events: AsyncIterable<RunEvent>,
  { progress }: Call,
): Promise<Record<string, unknown>> {
  const [results, charts]: [object[], object[]] = [[], []];
  for await (const event of events) {
    if (event.type === 'step.started') await progress(event.agent);
    if (event.type === 'table' && !event.intermediate) results.push(event.result);
    if (event.type === 'chart') charts.push({ resultId: event.resultId, spec: event.spec });
    if (event.type !== 'run.finished') continue;
    if (event.error) throw TallybusError.from(event.error);
    return { runId: event.runId, answer: event.content, results, charts };
  }
  throw new TallybusError('cancelled', 'The call was cancelled.');
}
