import { saveResult } from '@tallybus/authorization/results';
import { TallybusError } from '@tallybus/contracts/errors';
import { newId } from '@tallybus/contracts/ids';
import type { Column, ReportData } from '@tallybus/contracts/report-data';
import { Decimal } from 'decimal.js';
import { z } from 'zod';
import { loadHistory } from '../prompt-context/history.ts';
import type { Step } from '../run/step.ts';
import { type Claim, isQuotedIn } from './quoted-in.ts';

const numeral = /^-?\d+(\.\d+)?$/;
const groupedNumeral = /^-?\d{1,3}(,\d{3})+(\.\d+)?$/;

/** Declared as text, which keeps every digit and suits every provider. A number is taken too. */
const cell = z.preprocess(
  (value) => (typeof value === 'number' ? new Decimal(value).toFixed() : (value ?? '')),
  z
    .string()
    .max(200)
    .transform((text) => (groupedNumeral.test(text) ? text.replaceAll(',', '') : text || null)),
);

export const suppliedDataSchema = z.object({
  columns: z.array(z.string()).min(1).max(20),
  rows: z.array(z.array(cell)).min(1).max(500),
});
export type SuppliedData = z.infer<typeof suppliedDataSchema>;

/** Stores data that a model copied from the user or a tool, once it is found to be a true copy. */
export function adoptSuppliedData(step: Step, data: SuppliedData): Promise<ReportData> {
  const { run } = step;
  return run.results.obtain(step, async () => {
    const { questions } = await run.load(loadHistory);
    const result = toResult(data);
    const claims = data.rows.map((row) => toClaim(result.columns, row));
    const sources = [run.job.question, ...run.toolOutputs, ...questions];
    if (!isQuotedIn(claims, sources)) {
      throw new TallybusError(
        'chart_invalid',
        "The data does not match the user's message or a tool's output. Copy labels and numbers exactly as written, label first, and compute nothing. For a query's result, give resultId instead.",
      );
    }
    const stamped = { result, stamps: run.journal.stamps };
    await saveResult(run.supervisor.store, stamped, { ...run.job.identity, runId: run.job.runId });
    return stamped;
  });
}

function toResult({ columns: names, rows }: SuppliedData): ReportData {
  if (rows.some((row) => row.length !== names.length)) {
    throw new TallybusError('chart_invalid', `Each row of data needs ${names.length} values.`);
  }
  const columns = names.map((name, index): Column => {
    const numeric = rows.every((row) => numeral.test(row[index] ?? '0'));
    return { name, type: numeric ? 'decimal' : 'text' };
  });
  return {
    id: newId(),
    columns,
    rows,
    rowCount: rows.length,
    truncated: false,
    sql: '',
    filters: [],
    queriedAt: new Date().toISOString(),
    supplied: true,
  };
}

/** With no text column, as with years, the first column names the row. */
function toClaim(columns: Column[], cells: (string | null)[]): Claim {
  const unlabelled = columns.length > 1 && columns.every(({ type }) => type !== 'text');
  const isLabel = (index: number): boolean =>
    unlabelled ? index === 0 : columns[index]?.type === 'text';
  return {
    labels: cells.filter((_, index) => isLabel(index)).map((label) => label ?? ''),
    values: cells.filter((_, index) => !isLabel(index)),
  };
}
