import { showProgress } from '../terminal/messages.ts';
import { printableLine } from '../terminal/printable.ts';
import type { Evaluation, EvaluationOptions } from './run-evaluation.ts';

/** A terminal gets one line that is rewritten; a log gets a line for every tenth of the way. */
export const showEvaluationProgress: EvaluationOptions['onProgress'] = ({
  done,
  missed,
  total,
}) => {
  const line = `${done} of ${total} questions, ${missed} missed`;
  if (process.stderr.isTTY) process.stderr.write(`\r${line}${done === total ? '\n' : ''}`);
  else if (done % Math.ceil(total / 10) === 0 || done === total) showProgress(line);
};

/** Rounded down, so that it never reads as a threshold that was missed. */
export function percentText(percent: number): string {
  return `${(Math.floor(percent * 10 + 1e-9) / 10).toFixed(1)}%`;
}

export function reportText(evaluation: Evaluation, gold: boolean): string {
  const { questions, correct, accuracy, skipped, modelCalls, inputTokens, outputTokens } =
    evaluation;
  const each = (total: number): string =>
    `${total} (${(total / (questions || 1)).toFixed(1)} a question)`;
  const usage = [
    `Model calls: ${each(modelCalls)}`,
    `Input tokens: ${each(inputTokens)}`,
    `Output tokens: ${each(outputTokens)}`,
  ];
  return [
    ...evaluation.misses.flatMap(missLines),
    `${gold ? 'Gold SQL accepted' : 'Execution accuracy'}: ${percentText(accuracy)} (${correct} of ${questions})`,
    ...(gold ? [] : [`Wrong with no warning: ${evaluation.unwarnedWrong} of ${questions}`]),
    ...(skipped > 0 ? [`Skipped: ${skipped}, marked as not running on this server`] : []),
    ...(gold ? [] : usage),
  ]
    .map(printableLine)
    .join('\n');
}

function missLines(miss: Evaluation['misses'][number]): string[] {
  const sql = (label: string, text?: string): string[] =>
    text ? [`  ${label}${text.replace(/\s*\n\s*/g, ' ')}`] : [];
  return [
    `Missed ${miss.id}: ${miss.question}`,
    `  why:    ${miss.miss}${miss.unwarned ? ' (no warning)' : ''}`,
    ...sql('gold:   ', miss.goldSql),
    ...sql('answer: ', miss.answerSql),
    '',
  ];
}
