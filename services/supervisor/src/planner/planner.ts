import { TallybusError } from '@tallybus/contracts/errors';
import type { ChatMessage, ChatTool, ToolCall } from '@tallybus/model/messages';
import { loadPrompt } from '../prompt-budget/prompt.ts';
import type { Run } from '../run/run.ts';
import { runStep, type StepOutcome } from '../run/step.ts';
import { chitChatAgent, streamModelReply } from '../subagents/chit-chat-agent.ts';
import { subagents } from '../subagents/list.ts';
import { noSuchTool } from '../tools/tool-arguments.ts';
import { EmptyTables } from './empty-tables.ts';
import { plannerPrompt, typedChartReminder } from './planner-prompt.ts';
import { hasTypedChart, withoutTypedCharts } from './typed-charts.ts';

const maxRepeats = 2;

interface Delegation {
  call: ToolCall;
  outcome: Pick<StepOutcome, 'status' | 'report'> & { final?: boolean };
}

/** Asks the model what to do, has the subagents do it, and goes on until the answer is whole. */
export async function runPlanner(run: Run): Promise<void> {
  const emptyTables = new EmptyTables();
  try {
    await runTurns(run, emptyTables);
  } finally {
    if (!run.signal.aborted) emptyTables.flush();
  }
}

async function runTurns(run: Run, emptyTables: EmptyTables): Promise<void> {
  const [prompt, offers] = await Promise.all([
    loadPrompt(run, plannerPrompt),
    Promise.all(subagents.map((subagent) => subagent.offer(run))),
  ]);
  const tools = offers.filter((offer) => offer !== undefined);
  const repeats = new Repeats();
  let messages: ChatMessage[] = [];
  let hasFailure = false;

  for (let turn = 1; ; turn++) {
    const agent = turn === 1 ? chitChatAgent : 'Supervisor';
    const reply = await streamModelReply(run, {
      stepId: `${turn}`,
      agent,
      prompt: { ...prompt, messages },
      tools,
      allowsEmptyReply: !hasFailure && (emptyTables.hasDeferred || hasResult(run, turn)),
      filter: (sink) => emptyTables.wrapSink(withoutTypedCharts(sink)),
    });
    if (reply.toolCalls.length === 0) {
      if (!hasTypedChart(reply.text) || hasChart(run)) return;
      repeats.count('typing out a chart');
      messages = [...messages, reply.message, { role: 'user', content: typedChartReminder }];
      continue;
    }

    const repeated = repeats.isRepeat(reply.toolCalls);
    const delegations = repeated
      ? reply.toolCalls.map((call) => notMade(call, 'You made this very call in the last turn.'))
      : await delegate(run, turn, reply.toolCalls, tools, emptyTables);
    hasFailure = delegations.some(({ outcome }) => outcome.status === 'failed');
    const succeeded = delegations.every(({ outcome }) => outcome.status === 'completed');
    if (succeeded && delegations.at(-1)?.outcome.final) return;
    messages = [...messages, reply.message, ...delegations.map(toToolMessage)];
  }
}

/** Runs a turn's calls in order. Later ones rest on earlier ones, so a setback skips them. */
async function delegate(
  run: Run,
  turn: number,
  calls: ToolCall[],
  tools: ChatTool[],
  emptyTables: EmptyTables,
): Promise<Delegation[]> {
  const delegations: Delegation[] = [];
  for (const [index, call] of calls.entries()) {
    const subagent = subagents.find(({ name }) => name === call.name);
    if (delegations.some(({ outcome }) => outcome.status !== 'completed')) {
      delegations.push(notMade(call, 'The call before it did not succeed.'));
    } else if (subagent) {
      const step = { stepId: `${turn}.${index + 1}`, agent: subagent.name };
      const outcome = await runStep(run, step, (it) =>
        subagent.perform(emptyTables.wrapStep(it), call.arguments),
      );
      delegations.push({ call, outcome });
    } else {
      delegations.push(notMade(call, noSuchTool(call.name, tools).message));
    }
  }
  return delegations;
}

function notMade(call: ToolCall, reason: string): Delegation {
  return { call, outcome: { status: 'failed', report: () => `Skipped. ${reason}` } };
}

function toToolMessage({ call, outcome }: Delegation): ChatMessage {
  return { role: 'tool', toolCallId: call.id, content: outcome.report() };
}

/** Whether a turn before `turn` showed the user a table or a chart. */
function hasResult({ journal }: Run, turn: number): boolean {
  return (
    turn > 1 &&
    journal.events.some((it) => it.type === 'chart' || (it.type === 'table' && !it.intermediate))
  );
}

function hasChart({ journal }: Run): boolean {
  return journal.events.some(({ type }) => type === 'chart');
}

/** Stops a model that goes round in circles long before the run's budget would. */
class Repeats {
  #lastTurn = '';
  #count = 0;

  isRepeat(calls: ToolCall[]): boolean {
    const turn = JSON.stringify(calls.map((call) => [call.name, call.arguments]));
    const repeated = turn === this.#lastTurn;
    this.#lastTurn = turn;
    if (repeated) this.count('repeating the same call');
    return repeated;
  }

  count(fault: string): void {
    if (++this.#count <= maxRepeats) return;
    throw new TallybusError('budget_exceeded', `The run was stopped: the model kept ${fault}.`);
  }
}
