import { TallybusError } from '@tallybus/contracts/errors';
import type { ReportData } from '@tallybus/contracts/report-data';
import { asData } from '../results/as-data.ts';
import { showTable } from '../results/run-results.ts';
import type { Run } from '../run/run.ts';
import type { Step } from '../run/step.ts';

/** Of one run. Later results are shown with their warnings. */
const maxRejections = 3;

const instruction = `The query ran, but a check against the data found a fault, so the user does not \
see its result. Call executeSql with a corrected query. If the query is right for the question as it \
is, call executeSql with it unchanged: its result is then shown with the warning. Never substitute a \
value that means something else.`;

/** A result that its checks kept out of the answer. It does not count as a failed call. */
export class FindingsError extends TallybusError {
  readonly prompt: string;

  constructor(findings: string[]) {
    super('sql_failed', `A check rejected the result. ${findings.join(' ')}`);
    this.prompt = `${instruction}\n${asData('findings', findings)}`;
  }
}

/** A takeover rebuilds it, since it replays the same stored results in the same order. */
const rejectionsByRun = new WeakMap<Run, { sql: string; findings: string[] }[]>();

/** Throws a `FindingsError` if `result` has a finding that the model has not been given in this run. */
export function rejectNewFindings(step: Step, result: ReportData): void {
  const findings = (result.checks ?? []).flatMap(({ status, message }) =>
    status === 'warning' ? message : [],
  );
  if (findings.length === 0) return;
  const rejections = rejectionsByRun.getOrInsert(step.run, []);
  const isKnown = (finding: string): boolean =>
    rejections.some((it) => it.sql === result.sql || it.findings.includes(finding));
  if (rejections.length >= maxRejections || findings.every(isKnown)) return;
  rejections.push({ sql: result.sql, findings });
  step.run.results.discardLatest();
  showTable(step, result, true);
  throw new FindingsError(findings);
}
