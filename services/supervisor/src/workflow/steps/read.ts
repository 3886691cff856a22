import { escapeMarkdown } from '@tallybus/answer/markdown';
import { type ReportRequest, reportRequestSchema } from '@tallybus/contracts/report-request';
import type { StepOf } from '@tallybus/contracts/workflow/definition';
import { end } from '@tallybus/workflow/graph';
import { readWithoutModel } from '../../reports/question-reader.ts';
import { loadLastReport } from '../../reports/show-report.ts';
import type { Step } from '../../run/step.ts';
import { requestParameters } from '../../subagents/report-runner.ts';
import { runToolLoop } from '../../subagents/tool-loop.ts';
import { defineTool } from '../../tools/tool.ts';
import { type Done, done, type Flow } from '../flow.ts';

const role = `You turn a question into a request for a report, through runReport. Keep every \
condition of the question. If no report can express it, tell the user so in their language.`;

const runReport = defineTool(
  'runReport',
  'Hands in the request, and ends your task.',
  reportRequestSchema,
);

/** A question that cannot be read ends the workflow, with the reason as its answer. */
export async function readStep(step: Step, saved: StepOf<'read'>, flow: Flow): Promise<Done> {
  const { run } = step;
  const { agent, model } = run.job;
  const reportId = saved.report && flow.reportId(saved.report);
  const last = await run.load(loadLastReport);
  run.reportRequest = last;
  const stop = (markdown: string): Done => {
    step.emit({ type: 'text', delta: markdown });
    return done({ status: 'empty', next: end });
  };

  if (!model || agent?.readerFirst) {
    const { request, guidance, stamps } = await step.once(() =>
      readWithoutModel(run, last?.request, reportId ? [reportId] : undefined),
    );
    run.journal.stamp(stamps);
    if (request) return done({ request });
    if (guidance) return stop(guidance);
  }

  const accept = async (request: ReportRequest): Promise<Done> =>
    done({ request: reportId ? { ...request, reportId } : request });
  return runToolLoop(step, {
    role,
    task: reportId && `Use the report with reportId ${reportId}.`,
    tools: [{ ...runReport.with(accept), parameters: requestParameters }],
    onText: (reason) => stop(escapeMarkdown(reason)),
  });
}
