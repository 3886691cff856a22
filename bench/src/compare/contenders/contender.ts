import { setTimeout as sleep } from 'node:timers/promises';
import { type BarOption, checkChart, questionFor, type Rows } from '../workload.ts';

export interface Answer {
  option?: BarOption;
  chartMs: number;
}

export interface Contender {
  name: string;
  modelCalls: number;
  /** Every process that works for it, servers included. */
  pids: Record<string, number>;
  /** Whatever so many runs need that is no part of a run. */
  prepare?(runs: number): Promise<void>;
  /** Resolves at the end of the run. */
  ask(question: string): Promise<Answer>;
  stop(): Promise<void>;
}

export interface Load {
  runs: number;
  atOnce: number;
  rows?: Rows;
  /** The pause between the first runs' starts. */
  apartMs?: number;
}

/** Checks every chart, and gives the times to chart in ascending order. */
export async function drive(contender: Pick<Contender, 'ask'>, load: Load): Promise<number[]> {
  const { rows = 4, apartMs } = load;
  const times: number[] = [];
  await repeat(load.runs, load.atOnce, async (index) => {
    if (apartMs && index < load.atOnce) await sleep(index * apartMs);
    const { option, chartMs } = await contender.ask(questionFor(rows));
    checkChart(option, rows);
    times.push(chartMs);
  });
  return times.sort((one, other) => one - other);
}

export async function prepareAndDrive(contender: Contender, load: Load): Promise<number[]> {
  await contender.prepare?.(load.runs);
  return drive(contender, load);
}

export async function repeat(
  times: number,
  atOnce: number,
  work: (index: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const lanes = Array.from({ length: atOnce }, async () => {
    while (next < times) await work(next++);
  });
  await Promise.all(lanes);
}
