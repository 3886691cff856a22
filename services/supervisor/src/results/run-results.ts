import { hasNoData } from '@tallybus/answer/result-predicates';
import { readResult } from '@tallybus/authorization/results';
import { TallybusError } from '@tallybus/contracts/errors';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { ResultWithSnapshots } from '@tallybus/contracts/sql';
import { loadHistory } from '../prompt-context/history.ts';
import type { Run } from '../run/run.ts';
import type { Step, StepOutcome } from '../run/step.ts';
import { asData } from './as-data.ts';
import { preview } from './preview.ts';

/** A table event carries no more than this; a client pages through the rest by id. */
const firstPageLength = 200_000;

/** The results that a run has made or looked up. Only their ids are logged. */
export class RunResults {
  readonly #run: Run;
  readonly #known = new Map<string, ReportData>();
  #latestId: string | undefined;
  #attempted = false;

  constructor(run: Run) {
    this.#run = run;
  }

  /** `make` must have stored the result by the time it returns. */
  async obtain(step: Step, make: () => Promise<ResultWithSnapshots>): Promise<ReportData> {
    this.#attempted = true;
    this.#latestId = undefined;
    const id = await step.once(async () => this.#keep(await make()).id);
    this.#latestId = id;
    return this.byId(id);
  }

  /** Keeps the latest result from being charted, as if its query had failed. */
  discardLatest(): void {
    this.#latestId = undefined;
  }

  async byId(id: string): Promise<ReportData> {
    const known = this.#known.get(id);
    if (known) return known;
    const { supervisor, job } = this.#run;
    const { data, stamps } = await readResult(supervisor.store, job.identity, id);
    return this.#keep({ result: data, stamps });
  }

  /** After a query has failed, an older result must not be charted in its place. */
  async latest(): Promise<ReportData> {
    const id = this.#attempted
      ? this.#latestId
      : (await this.#run.load(loadHistory)).latestResultId;
    if (id) return this.byId(id);
    throw new TallybusError('result_not_found', 'There is no result to chart. Query first.');
  }

  #keep({ result, stamps }: ResultWithSnapshots): ReportData {
    this.#run.journal.stamp(stamps);
    this.#known.set(result.id, result);
    return result;
  }
}

export function showTable(step: Step, result: ReportData, intermediate?: true): void {
  let length = 0;
  const overflow = result.rows.findIndex((row) => {
    for (const cell of row) length += typeof cell === 'string' ? cell.length + 3 : 8;
    return length > firstPageLength;
  });
  const rows = overflow === -1 ? result.rows : result.rows.slice(0, overflow);
  step.emit({ type: 'table', result: { ...result, rows }, intermediate });
}

const advice = {
  completed: 'The user sees this as a table.',
  empty:
    'No data matched, which is not the same as zero. If the query was wrong, correct it; otherwise tell the user.',
  truncated:
    'The query has more rows than a result may hold, so this one is incomplete. The user sees it marked as such, and its download holds every row. Aggregate, count or narrow in SQL, or explain.',
};

/** How a step that ends with this result has fared. */
export function resultOutcome(result: ReportData): StepOutcome {
  const status = result.truncated ? 'truncated' : hasNoData(result) ? 'empty' : 'completed';
  return { status, report: () => `${advice[status]}\n${asData('result', preview(result))}` };
}
