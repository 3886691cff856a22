import { type DateRange, parseDay } from '@tallybus/semantic-model/calendar';
import { buildRowConditions } from '@tallybus/semantic-model/compiler/select';
import { buildClause, Statement } from '@tallybus/semantic-model/compiler/statement';
import { getReportDay } from '@tallybus/semantic-model/compiler/time-sql';
import type { ReportPlan } from '@tallybus/semantic-model/planner';
import type { OpenReport } from './open-report.ts';

/** The days from the first to the last row that the plan's filters keep, whatever its period. */
export async function readDataRange(
  open: OpenReport,
  plan: ReportPlan,
): Promise<DateRange | undefined> {
  const { report, view } = open;
  if (!report.time) return undefined;
  const statement = new Statement(report, view.dialect);
  const time = statement.column(report.time.column);
  // MySQL can store a zero date, which is in no calendar.
  const where = [...buildRowConditions(statement, plan), `${time} >= '1000-01-01'`];
  const lines = [
    `SELECT MIN(${time}), MAX(${time})`,
    statement.from(),
    ...buildClause('WHERE', where, ' AND '),
  ];
  const { rows } = await open.lookUp(statement.finish(lines.join('\n')));
  const [start, last] = (rows[0] ?? []).map((cell) => parseDay(getReportDay(report, String(cell))));
  return start?.isValid && last?.isValid ? { start, end: last.plus({ days: 1 }) } : undefined;
}
