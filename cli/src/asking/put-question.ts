import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { TallybusClient } from '@tallybus/client/client';
import { TallybusError } from '@tallybus/contracts/errors';
import type { EventOf, RunEvent } from '@tallybus/contracts/events';
import type { Target } from '../stack/with-client.ts';
import { showProgress } from '../terminal/messages.ts';
import { printableJson } from '../terminal/printable.ts';
import { RunPrinter } from '../terminal/run-printer.ts';
import { ApprovalPrompt } from './approval-prompt.ts';
import type { Conversation } from './conversation.ts';

export interface OutputOptions {
  chart?: string;
  json?: boolean;
}

/** Prints the answer as it comes, and cancels it once `stopped`. Throws unless the run completed. */
export async function putQuestion(
  conversation: Conversation,
  content: string,
  { chart, json, stopped }: OutputOptions & { stopped: Promise<void> },
): Promise<void> {
  const { target } = conversation;
  const { client } = target;
  const approvals = new ApprovalPrompt(client);
  let running = true;
  try {
    const question = await conversation.question(content);
    const run = await client.ask({ ...question, canApprove: approvals.canApprove });
    void stopped.then(() => running && client.cancel(run.runId));

    const printer = json ? jsonPrinter : new RunPrinter(process.stdout, client);
    const charts: EventOf<'chart'>[] = [];
    for await (const event of run) {
      await printer.print(event);
      approvals.follow(event);
      if (event.type === 'chart') charts.push(event);
      if (event.type === 'run.finished') requireCompleted(event, target);
    }
    if (chart) await saveCharts(client, charts, chart);
  } finally {
    running = false;
    approvals.close();
  }
}

const jsonPrinter = {
  print: async (event: RunEvent): Promise<void> => console.log(printableJson(event)),
};

function requireCompleted(
  { status, error }: EventOf<'run.finished'>,
  { folder, card }: Target,
): void {
  if (status === 'completed') return;
  if (card && error?.code === 'internal') {
    showProgress(`An ask logs to ${folder.file('tallybus.log')}`);
  }
  if (card && error?.code === 'model_failed' && !process.env.TALLYBUS_MODEL) {
    showProgress(
      'If an earlier start set this model, starting with TALLYBUS_MODEL=none removes it.',
    );
  }
  throw TallybusError.from(error ?? { code: 'cancelled', message: 'The run was cancelled.' });
}

/** A second chart goes to NAME-2.svg, and so on. */
async function saveCharts(
  client: TallybusClient,
  charts: EventOf<'chart'>[],
  file: string,
): Promise<void> {
  if (charts.length === 0) showProgress(`The answer has no chart, so ${file} was not written.`);
  for (const [index, { resultId, spec }] of charts.entries()) {
    const path = resolve(index === 0 ? file : file.replace(/\.svg$/i, `-${index + 1}$&`));
    const route = `/agent/result/${resultId}/chart?format=svg`;
    const { svg } = await client.call<{ svg: string }>('POST', route, spec);
    await writeFile(path, svg);
    showProgress(`Saved the chart as ${path}`);
  }
}
