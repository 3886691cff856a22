import type { Cell } from '@tallybus/contracts/report-data';
import { executeSql } from '@tallybus/contracts/sql';
import type { StepOf } from '@tallybus/contracts/workflow/definition';
import { fillTemplate } from '@tallybus/workflow/template';
import { Decimal } from 'decimal.js';
import { getDataAccess } from '../../prompt-context/source.ts';
import { resultOutcome, showTable } from '../../results/run-results.ts';
import type { Step } from '../../run/step.ts';
import type { Done, Flow } from '../flow.ts';
import { tableOutputs, toPlainValue } from '../value.ts';

export async function sqlStep(step: Step, saved: StepOf<'sql'>, flow: Flow): Promise<Done> {
  const { run } = step;
  const parameters: Cell[] = [];
  const sql = fillTemplate(saved.sql, (reference) => {
    const value = flow.value(reference);
    const plain = toPlainValue(value) ?? null;
    parameters.push(plain);
    // MySQL would compare a long number, which travels as a string, as a double.
    const isLong = value.type === 'number' && typeof plain === 'string';
    return isLong ? `CAST(? AS DECIMAL(65, ${new Decimal(plain).decimalPlaces()}))` : '?';
  });
  const query = { sql, parameters: parameters.length > 0 ? parameters : undefined };
  const result = await run.results.obtain(step, () =>
    run.request(executeSql, { access: getDataAccess(run), ...query, runId: run.job.runId }),
  );
  showTable(step, result, saved.hidden || undefined);
  return { ...resultOutcome(result), result, outputs: tableOutputs(result) };
}
