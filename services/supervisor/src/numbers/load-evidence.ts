import { listWarnings } from '@tallybus/answer/result-predicates';
import { TallybusError } from '@tallybus/contracts/errors';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { Prompt } from '../prompt-budget/prompt.ts';
import type { Run } from '../run/run.ts';
import { readSkill } from '../subagents/read-skill.ts';
import { type Evidence, indexEvidence } from './evidence.ts';

const maxEarlierResultCount = 3;
/** Rows count only as results, where a number keeps its row. */
const resultBlock = /<data kind="[^"]*">\{"resultId":.*?<\/data>/g;

/** What the model was given for the reply of `stepId`, or undefined if that holds no data. */
export async function loadEvidence(
  run: Run,
  prompt: Prompt,
  stepId: string,
): Promise<Evidence | undefined> {
  const { history, passages = [], task = '', messages } = prompt;
  const { events } = run.journal;
  // After a takeover, the log also holds the tables of later steps.
  const stepIndex = events.findIndex((event) => 'stepId' in event && event.stepId === stepId);
  const tables = events
    .slice(0, stepIndex === -1 ? undefined : stepIndex)
    .filter((event) => event.type === 'table');
  const earlierIds = history
    .flatMap(({ content }) => [
      ...content.matchAll(/<data kind="shown \w+">\{"resultId":"([^"]+)"/g),
    ])
    .map(([, id]) => id as string)
    .slice(-maxEarlierResultCount);
  const hasData = earlierIds.length + tables.length + run.toolOutputs.length + passages.length > 0;
  if (!hasData && !task.includes('<data kind=')) return undefined;

  // A result that went back to the model with a finding is no evidence.
  const usable = tables.filter(
    ({ intermediate, result }) => !intermediate || listWarnings(result).length === 0,
  );
  const ids = new Set([...earlierIds, ...usable.map(({ result }) => result.id)].reverse());
  const results = await Promise.all([...ids].map((id) => readIfAvailable(run, id)));
  // Other tool messages can quote a subagent's words, which are no evidence.
  const skillCallIds = messages
    .flatMap((message) => (message.role === 'assistant' && message.toolCalls) || [])
    .filter(({ name }) => name === readSkill.name)
    .map(({ id }) => id);
  const given = [
    ...history.filter(({ role }) => role === 'user'),
    ...messages.filter(
      (message) => message.role === 'tool' && skillCallIds.includes(message.toolCallId),
    ),
    ...passages,
    { content: task },
  ].map(({ content }) => content.replace(resultBlock, ''));
  const { question, agent } = run.job;
  return indexEvidence(results.flat(), [
    question,
    ...given,
    ...run.toolOutputs,
    agent?.systemPrompt ?? '',
  ]);
}

/** An earlier turn's result may have expired, or access to it may have changed. */
async function readIfAvailable(run: Run, resultId: string): Promise<ReportData[]> {
  try {
    return [await run.results.byId(resultId)];
  } catch (error) {
    if (error instanceof TallybusError) return [];
    throw error;
  }
}
