import type { TallybusClient } from '@tallybus/client/client';
import { judgeAnswer, judgeGold, type Verdict } from './judge.ts';
import type { GoldQuestion } from './questions.ts';
import { findTargets, type Target } from './targets.ts';

export interface EvaluationOptions {
  agent?: string;
  defaultAgentId?: string;
  gold: boolean;
  anyOrder: boolean;
  strict: boolean;
  concurrency: number;
  signal: AbortSignal;
  onProgress(progress: { done: number; missed: number; total: number }): void;
}

export interface Evaluation {
  /** Those that were judged. */
  questions: number;
  correct: number;
  /** In percent. */
  accuracy: number;
  /** Answers with wrong rows that carried no warning. */
  unwarnedWrong: number;
  /** Marked in the file as not running on the source's server. */
  skipped: number;
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  misses: (Verdict & { id: string; question: string; goldSql: string })[];
}

/** Once the signal aborts, it reports on the questions that were finished. */
export async function runEvaluation(
  client: TallybusClient,
  questions: GoldQuestion[],
  options: EvaluationOptions,
): Promise<Evaluation> {
  const { gold, anyOrder, strict, concurrency, signal, onProgress } = options;
  const databases = new Set(questions.map(({ db }) => db ?? ''));
  const targets = await findTargets(client, [...databases], options);
  const trials = questions
    .map((question) => ({ question, target: targets.get(question.db ?? '') as Target }))
    .filter(
      ({ question, target: { dialect } }) =>
        ({ mysql: question.runs_mysql, mariadb: question.runs_mariadb, postgres: true })[
          dialect
        ] !== false,
    );

  const verdicts = new Map<GoldQuestion, Verdict>();
  const judge = gold ? judgeGold : judgeAnswer;
  const queue = trials.values();
  let missed = 0;
  async function work(): Promise<void> {
    for (const { question, target } of queue) {
      const verdict = await judge(question, { client, target, anyOrder, strict, signal });
      if (signal.aborted) return;
      verdicts.set(question, verdict);
      if (verdict.miss) missed += 1;
      onProgress({ done: verdicts.size, missed, total: trials.length });
    }
  }
  await Promise.all(Array.from({ length: concurrency }, work));
  return { ...tally(questions, verdicts), skipped: questions.length - trials.length };
}

function tally(
  questions: GoldQuestion[],
  verdicts: Map<GoldQuestion, Verdict>,
): Omit<Evaluation, 'skipped'> {
  const misses = questions.flatMap((asked) => {
    const verdict = verdicts.get(asked);
    const { id, question, sql: goldSql } = asked;
    return verdict?.miss ? { id, question, goldSql, ...verdict } : [];
  });
  const sum = (name: 'modelCalls' | 'inputTokens' | 'outputTokens'): number =>
    [...verdicts.values()].reduce((total, { usage }) => total + (usage?.[name] ?? 0), 0);
  const correct = verdicts.size - misses.length;
  return {
    questions: verdicts.size,
    correct,
    accuracy: verdicts.size > 0 ? (100 * correct) / verdicts.size : 0,
    unwarnedWrong: misses.filter(({ unwarned }) => unwarned).length,
    modelCalls: sum('modelCalls'),
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    misses,
  };
}
