import { applyAnswerEvent, attachNumbers } from '@tallybus/answer/answer-parts';
import { AnswerText } from '@tallybus/answer/answer-text';
import { detectLanguage } from '@tallybus/answer/detect-language';
import { summarizeSteps } from '@tallybus/answer/step-summaries';
import type { Job } from '@tallybus/contracts/job';
import type { ProseNumber } from '@tallybus/contracts/prose-numbers';
import type { RunOutcome } from '@tallybus/contracts/run-outcome';
import type { Journal } from '../log/journal.ts';
import { answerTooLarge, limitAnswerEvents } from './answer-limit.ts';
import { summarizeTurn } from './summarize-turn.ts';

/** The part of an outcome that does not follow from the run's events. */
export type Ending = Pick<RunOutcome, 'status' | 'error' | 'usage'> & {
  reportRequest?: unknown;
  numbers?: ProseNumber[];
};

/** Depends on the log alone, so every worker that finishes the run stores the same. */
export function getOutcome(
  job: Job,
  { events, stamps }: Pick<Journal, 'events' | 'stamps'>,
  ending: Ending,
): RunOutcome {
  const { status, error, usage, reportRequest } = ending;
  const text = new AnswerText(detectLanguage(job.question));
  const keptEvents = limitAnswerEvents(events, text);
  if (keptEvents !== events) {
    const cutEnding: Ending = { ...ending, status: 'failed', error: answerTooLarge };
    const cutOutcome = getOutcome(job, { events: keptEvents, stamps }, cutEnding);
    return { ...cutOutcome, steps: summarizeSteps(events) };
  }
  if (error) text.addFailure(error.message);
  return {
    status,
    error,
    usage,
    stamps,
    content: text.content,
    parts: attachNumbers(events.reduce(applyAnswerEvent, []), ending.numbers),
    steps: summarizeSteps(events),
    recollection: { ...summarizeTurn(events, error), reportRequest },
  };
}
