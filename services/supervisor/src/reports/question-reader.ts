import { detectLanguage } from '@tallybus/answer/detect-language';
import { escapeMarkdown } from '@tallybus/answer/markdown';
import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import type { ReportRequest } from '@tallybus/contracts/report-request';
import { type QuestionReading, readQuestion } from '@tallybus/contracts/reports';
import { loadHistory } from '../prompt-context/history.ts';
import type { Run } from '../run/run.ts';
import { runStep, type Step, type StepOutcome, stepFailure } from '../run/step.ts';
import { getScope, loadLastReport, showReport } from './show-report.ts';

const reader = { stepId: 'reader', agent: 'ReportReader' };
const said: StepOutcome = { status: 'completed', report: () => '' };

/** Answers from the agent's reports with no model call. False leaves the question to the model. */
export async function answerFromReports(run: Run): Promise<boolean> {
  const { agent, model } = run.job;
  if (!agent?.reportIds.length || (model && !agent.readerFirst)) return false;
  const stored = await run.load(loadLastReport);
  const { unrecorded } = await run.load(loadHistory);
  const last = unrecorded.length === 0 ? stored : undefined;
  const { request, redraw, guidance, stamps } = await run.journal.once('reading', async () =>
    readWithoutModel(run, await readAgain(run, unrecorded, stored?.request)),
  );
  if (!request && !guidance) return false;
  run.journal.stamp(stamps);
  // A question that was not understood does not end the conversation about the last report.
  run.reportRequest = last;
  const { error } = await runStep(run, reader, async (step) => {
    if (request) return show(step, request, redraw ? last?.resultId : undefined);
    step.emit({ type: 'text', delta: guidance ?? '' });
    return said;
  });
  if (error) throw TallybusError.from(error);
  return true;
}

/** The request that earlier questions led to, where no stored run tells. */
async function readAgain(
  run: Run,
  questions: string[],
  start: ReportRequest | undefined,
): Promise<ReportRequest | undefined> {
  let previous = start;
  for (const question of questions) {
    const asked = { scope: getScope(run), question, previous, guide: false };
    // One that is not understood may have changed the subject, so nothing is built on it.
    previous = (await run.request(readQuestion, asked)).request;
  }
  return previous;
}

/** With `reportIds`, only those of the agent's reports are tried. */
export async function readWithoutModel(
  run: Run,
  previous: ReportRequest | undefined,
  reportIds?: string[],
): Promise<QuestionReading> {
  const { question, model } = run.job;
  try {
    return await run.request(readQuestion, {
      scope: { ...getScope(run), ...(reportIds && { reportIds }) },
      question,
      previous,
      guide: !model,
    });
  } catch (error) {
    if (!model) throw error;
    stepFailure(run, error);
    return { stamps: [] };
  }
}

async function show(step: Step, request: ReportRequest, resultId?: string): Promise<StepOutcome> {
  const say = (text: string): void => step.emit({ type: 'text', delta: escapeMarkdown(text) });
  const notDrawn =
    detectLanguage(step.run.job.question) === 'zh' ? '没有绘制图表。' : 'No chart was drawn.';
  try {
    const { noData, ...outcome } = await showReport(step, request, resultId);
    if (noData) say(noData);
    if (request.chart && outcome.status === 'truncated') say(notDrawn);
    return outcome;
  } catch (error) {
    if (!hasCode(error, 'chart_invalid')) throw error;
    say(`${notDrawn} ${error.message}`);
    return said;
  }
}
