import { TallybusError } from '@tallybus/contracts/errors';
import { validate } from '@tallybus/contracts/validate';
import { z } from 'zod';
import { type GoldQuestion, readQuestions } from '../evaluation/questions.ts';
import { percentText, reportText, showEvaluationProgress } from '../evaluation/report.ts';
import { runEvaluation } from '../evaluation/run-evaluation.ts';
import { operatorClient } from '../stack/operator-client.ts';
import { withStack } from '../stack/with-stack.ts';
import { stopSignal } from '../stop-signal.ts';
import { showProgress } from '../terminal/messages.ts';
import { printableJson } from '../terminal/printable.ts';

/** A bare 0.8 is taken for 80%, since a gate at 0.8% would pass everything without a word. */
const percent = z
  .string()
  .regex(/^\d*\.?\d+%?$/, 'must be a percentage, such as 80')
  .transform((text) => Number.parseFloat(Number(text) <= 1 ? `${text}e2` : text))
  .pipe(z.number().max(100));

const optionsSchema = z.object({
  agent: z.string().optional(),
  db: z.string().optional(),
  gold: z.boolean().default(false),
  threshold: percent.optional(),
  strict: z.boolean().default(false),
  anyOrder: z.boolean().default(false),
  concurrency: z.coerce.number().int().min(1).max(64),
  json: z.boolean().default(false),
});

export async function evaluate(file: string, given: unknown): Promise<void> {
  const { db, threshold, json, ...options } = validate(optionsSchema, given);
  const questions = onDatabase(await readQuestions(file), db);
  const stop = new AbortController();
  const evaluation = await withStack('eval', async ({ card }) => {
    const client = await operatorClient(card);
    void stopSignal().then(() => stop.abort());
    return runEvaluation(client, questions, {
      ...options,
      defaultAgentId: card.defaultAgentId,
      signal: stop.signal,
      onProgress: showEvaluationProgress,
    }).finally(() => client.close());
  });

  console.log(json ? printableJson(evaluation) : reportText(evaluation, options.gold));
  if (stop.signal.aborted) fail('Stopped early: the report covers only the finished questions.');
  if (threshold !== undefined && evaluation.accuracy < threshold) {
    fail(`${percentText(evaluation.accuracy)} is below the threshold of ${threshold}%.`);
  }
}

function fail(message: string): void {
  showProgress(message);
  process.exitCode = 1;
}

function onDatabase(questions: GoldQuestion[], name: string | undefined): GoldQuestion[] {
  if (name === undefined) return questions;
  const chosen = questions.filter(({ db }) => db?.toLowerCase() === name.toLowerCase());
  if (chosen.length > 0) return chosen;
  const names = [...new Set(questions.flatMap(({ db }) => db ?? []))].join(', ') || 'none';
  const message = `No question is on the database ${name}. The file names: ${names}.`;
  throw new TallybusError('invalid_request', message);
}
