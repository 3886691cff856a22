import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { DataAccess } from '@tallybus/contracts/data-access';
import type { Check, ReportData } from '@tallybus/contracts/report-data';
import { quantile } from '../quantile.ts';
import { listMutations, type MutationContext } from './mutations.ts';
import { formatShare, type Rig } from './rig.ts';

interface Question {
  id: string;
  db: string;
  question: string;
  sql: string;
}

/** Prints the figures for the gold queries of `paths` and their mutations. Returns whether all targets are met. */
export async function measureCorpora(rig: Rig, paths: string[], seed: number): Promise<boolean> {
  const accesses = new Map<string, Promise<DataAccess>>();
  let pickCount = 0;
  const pick: MutationContext['pick'] = (items) =>
    items[hash('sha256', `${seed}:${pickCount++}`, 'buffer').readUInt32LE() % items.length];
  const addedMs: number[] = [];
  const checks: Check[] = [];
  const outcomes = new Map<string, boolean[]>();
  let flaggedCount = 0;

  for (const path of paths) {
    const questions: Question[] = readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    for (const { id, db, question, sql } of questions) {
      const access = await accesses.getOrInsertComputed(db.toLowerCase(), rig.grantDatabase);
      const runUnchecked = (text: string): Promise<ReportData | undefined> =>
        rig.runQuery(access, text, true).catch(() => undefined);
      // The first execution also warms the server's caches for the two that are timed.
      if (!(await runUnchecked(sql))) continue;
      const gold = await rig.runQuery(access, sql);
      addedMs.push(gold.durationMs - (await rig.runQuery(access, sql, true)).durationMs);
      checks.push(...(gold.checks ?? []));
      const reported = gold.checks?.filter(({ status }) => status !== 'passed') ?? [];
      flaggedCount += Number(listWarnings(gold).length > 0);
      if (reported.length > 0) console.log(`GOLD ${basename(path)} ${id}: ${question}\n  ${sql}`);
      for (const { status, code, message } of reported)
        console.log(`  ${status} ${code}: ${message}`);

      const tables = [...(await rig.executor.open(access)).tables.values()];
      const pickValue = async (table: string, column: string): Promise<string | undefined> =>
        pick(
          (await runUnchecked(`SELECT \`${column}\` FROM \`${table}\` ORDER BY 1`))?.rows ?? [],
        )?.[0]?.toString();
      for (const { kind, mutant, original, witness } of await listMutations(sql, {
        tables,
        pick,
        pickValue,
      })) {
        const expected = original
          ? await rig.runQuery(access, original).catch(() => undefined)
          : gold;
        const actual = await rig.runQuery(access, mutant).catch(() => undefined);
        if (
          !expected ||
          !differs(expected, actual) ||
          (witness && !differs(expected, await runUnchecked(witness)))
        )
          continue;
        const isCaught = listWarnings(actual).some(
          (warning) => !listWarnings(expected).includes(warning),
        );
        outcomes.getOrInsert(kind, []).push(isCaught);
        if (!isCaught) console.log(`MISSED ${id}, ${kind}:\n  ${mutant}`);
      }
    }
  }

  const all = [...outcomes.values()].flat();
  const countCaught = (list: boolean[]): number => list.filter(Boolean).length;
  for (const [kind, list] of [...outcomes, ['all kinds', all] as const]) {
    console.log(`Caught, ${kind}: ${formatShare(countCaught(list), list.length)}`);
  }
  const notRunCount = checks.filter(({ status }) => status === 'not_run').length;
  const [median = 0, high = 0] = [0.5, 0.95].map((rank) => quantile(addedMs, rank));
  console.log(`Gold queries with a finding: ${formatShare(flaggedCount, addedMs.length)}`);
  console.log(`Checks not run: ${formatShare(notRunCount, checks.length)}`);
  console.log(`Added time: median ${median.toFixed(2)} ms, p95 ${high.toFixed(2)} ms`);
  return (
    countCaught(all) >= 0.95 * all.length &&
    flaggedCount <= 0.03 * addedMs.length &&
    notRunCount <= 0.02 * checks.length &&
    median <= 5
  );
}

function listWarnings(result: ReportData | undefined): string[] {
  return (
    result?.checks?.filter(({ status }) => status === 'warning').map(({ message }) => message) ?? []
  );
}

/** Ignores the order of rows, and how many decimals a number is written with. */
function differs(expected: ReportData, actual: ReportData | undefined): boolean {
  const serialize = ({ rows }: ReportData): string =>
    rows
      .map((row) => row.map((cell) => (Number(cell) ? Number(cell).toPrecision(10) : cell)).join())
      .sort()
      .join('\n');
  return actual !== undefined && serialize(expected) !== serialize(actual);
}
