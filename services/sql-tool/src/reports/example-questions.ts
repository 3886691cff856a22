import type { Language } from '@tallybus/contracts/language';
import { getFieldLabel } from '@tallybus/semantic-model/bound-report';
import { getEnclosingRange } from '@tallybus/semantic-model/calendar';
import { buildRowConditions } from '@tallybus/semantic-model/compiler/select';
import { buildClause, Statement } from '@tallybus/semantic-model/compiler/statement';
import { buildRangeSql } from '@tallybus/semantic-model/compiler/time-sql';
import { planRequest, type ReportPlan } from '@tallybus/semantic-model/planner';
import { parseQuestion } from '@tallybus/semantic-model/question-parser/read';
import type { DateTime } from 'luxon';
import { readDataRange } from './data-range.ts';
import { listValues } from './dimension-values.ts';
import type { OpenReport } from './open-report.ts';

/** Questions made of the report's own words, each of which the reader has been seen to accept. */
export async function exampleQuestions(open: OpenReport, language: Language): Promise<string[]> {
  const { report, today } = open;
  if (report.metrics.size === 0) return [];
  const labels = (names: Iterable<string>): string[] =>
    [...names].map((name) => getFieldLabel(report, name, language).toLowerCase());
  const [metric, other = metric] = labels(report.metrics.keys());
  const [dimension] = labels(report.dimensions.keys());
  const month = await monthWithData(open, planRequest(report, {}, today));
  const questions =
    language === 'zh'
      ? [
          dimension && `${month?.toFormat('yyyy年M月') ?? ''}各${dimension}${metric}，柱状图`,
          month && `${month.year}年每月${metric}，折线图`,
          dimension ? `${other}最高的3个${dimension}` : other,
        ]
      : [
          dimension &&
            `Show ${metric} by ${dimension}${month?.toFormat("' for' LLLL yyyy") ?? ''} as a bar chart`,
          month && `Monthly ${metric} in ${month.year} as a line chart`,
          dimension ? `Which ${dimension} has the highest ${other}?` : `Total ${other}`,
        ];
  const { words } = await listValues(open);
  return questions.filter(
    (question): question is string =>
      !!question && 'request' in parseQuestion(question, { report, words, today }),
  );
}

/** The last month is often barely begun, so the one before it is taken if it has data. */
async function monthWithData(open: OpenReport, plan: ReportPlan): Promise<DateTime | undefined> {
  const last = (await readDataRange(open, plan))?.end.minus({ days: 1 }).setLocale('en-US');
  if (!last) return undefined;
  const before = last.minus({ months: 1 });
  const statement = new Statement(open.report, open.view.dialect);
  const where = [
    ...buildRowConditions(statement, plan),
    ...buildRangeSql(statement, getEnclosingRange(before, 'month')),
  ];
  const lines = ['SELECT 1', statement.from(), ...buildClause('WHERE', where, ' AND '), 'LIMIT 1'];
  const { rowCount } = await open.lookUp(statement.finish(lines.join('\n')));
  return rowCount > 0 ? before : last;
}
