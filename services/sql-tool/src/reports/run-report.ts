import { hasNoData } from '@tallybus/answer/result-predicates';
import { readResult } from '@tallybus/authorization/results';
import type { Language } from '@tallybus/contracts/language';
import type { Annotation, Column, ReportData } from '@tallybus/contracts/report-data';
import type { ReportAnswer, runReport } from '@tallybus/contracts/reports';
import type { ResultWithSnapshots } from '@tallybus/contracts/sql';
import { createInvalidReportError } from '@tallybus/semantic-model/bound-report';
import {
  getClockTime,
  getEnclosingRange,
  isClosed,
  toPeriod,
} from '@tallybus/semantic-model/calendar';
import { compileReport, needsClosedRange } from '@tallybus/semantic-model/compiler/compile';
import { comparisonSuffixes } from '@tallybus/semantic-model/compiler/merged-query';
import {
  describePlan,
  formatFilters,
  formatRange,
  getUnit,
} from '@tallybus/semantic-model/describe-plan';
import { inferChart } from '@tallybus/semantic-model/infer-chart';
import { limitToElapsedSpan, planRequest, type ReportPlan } from '@tallybus/semantic-model/planner';
import { DateTime } from 'luxon';
import type { z } from 'zod';
import { annotateResult } from '../queries/annotate-result.ts';
import { readDataRange } from './data-range.ts';
import { resolveFilterValues } from './filter-values.ts';
import { type OpenReport, openReports, type ReportServices } from './open-report.ts';
import { getReportLineage } from './report-lineage.ts';

type Asked = z.output<typeof runReport.request>;

export async function answerRequest(
  services: ReportServices,
  asked: Asked,
  signal: AbortSignal,
): Promise<ReportAnswer> {
  const { scope, request, language, resultId } = asked;
  const open = await chooseReport(services, asked, signal);
  const { plan: requested, annotations } = await resolveFilterValues(
    open,
    planRequest(open.report, request, open.today),
    language,
  );
  const plan = limitToElapsedSpan(requested, getClockTime(open.report.zone));
  const stored = resultId && (await readResult(services.store, scope, resultId));
  const { result, stamps } = stored
    ? { result: stored.data, stamps: stored.stamps }
    : await query(services, open, plan, annotations, asked, signal);
  return {
    result,
    stamps,
    request: {
      ...request,
      reportId: open.id,
      metrics: plan.metrics.map(({ name }) => name),
      period: toPeriod(requested.span),
    },
    chart: request.chart && inferChart(plan, request.chart, language),
    noData: hasNoData(result) ? await explainNoData(open, plan, language) : undefined,
  };
}

async function chooseReport(
  services: ReportServices,
  { scope, request: { reportId } }: Asked,
  signal: AbortSignal,
): Promise<OpenReport> {
  const reportIds = scope.reportIds.filter((id) => reportId === undefined || id === reportId);
  if (reportIds.length !== 1)
    throw createInvalidReportError(`Give one reportId of: ${scope.reportIds.join(', ')}.`);
  const [open] = await openReports(services, { ...scope, reportIds }, signal);
  return open;
}

async function query(
  { queries }: ReportServices,
  open: OpenReport,
  plan: ReportPlan,
  annotations: Annotation[],
  { runId, language }: Asked,
  signal: AbortSignal,
): Promise<ResultWithSnapshots> {
  // An open period may turn out to be still running once its end is known.
  const executed = limitToElapsedSpan(await closed(open, plan), getClockTime(plan.report.zone));
  const described = executed.isElapsedSpan ? executed : plan;
  const { sql, parameters, shown } = compileReport(executed, open.view.dialect, open.today);
  const amend = (result: ReportData): ReportData => ({
    ...result,
    sql: shown,
    ...(annotations.length > 0 && { annotations: [...annotations, ...(result.annotations ?? [])] }),
    columns: result.columns.map((column) => withUnit(column, plan, language)),
    reading: `${describePlan(described, language)}${language === 'zh' ? '' : ' '}${queryText(result, plan, language)}`,
  });
  return queries.run({
    skipsChecks: true,
    access: open.access,
    sql,
    parameters,
    runId,
    signal,
    amend: (result) => amend(annotateResult(result, getReportLineage(plan, result))),
  });
}

/** An open end is closed where the data ends, at the edge of a whole day, week or month. */
async function closed(open: OpenReport, plan: ReportPlan): Promise<ReportPlan> {
  const { span, grain } = plan;
  if (!grain || isClosed(span) || !needsClosedRange(plan)) return plan;
  const data = (await readDataRange(open, plan)) ?? { start: open.today, end: open.today };
  const start = span.start ?? data.start.startOf(grain);
  const end = span.end ?? getEnclosingRange(data.end.minus({ days: 1 }), grain).end;
  return { ...plan, span: { start, end } };
}

function withUnit(column: Column, { metrics }: ReportPlan, language: Language): Column {
  const { previous, change, percent } = comparisonSuffixes;
  const metric =
    metrics.find(({ name }) => column.name === name) ??
    metrics.find(({ name }) => [name + previous, name + change].includes(column.name));
  if (metric) return { ...column, unit: getUnit(metric, language) };
  return metrics.some(({ name }) => column.name === name + percent)
    ? { ...column, unit: '%' }
    : column;
}

function queryText(result: ReportData, { report }: ReportPlan, language: Language): string {
  const rows = hasNoData(result) ? 0 : result.rowCount;
  const time = DateTime.fromISO(result.queriedAt, { zone: report.zone, locale: 'en-US' }).toFormat(
    'yyyy-MM-dd HH:mm:ss ZZ',
  );
  return language === 'zh'
    ? `共 ${rows} 行，查询于 ${time}。`
    : `${rows} ${rows === 1 ? 'row' : 'rows'}, queried at ${time}.`;
}

async function explainNoData(
  open: OpenReport,
  plan: ReportPlan,
  language: Language,
): Promise<string> {
  const period = (plan.span.start ?? plan.span.end) ? [formatRange(plan.span, language)] : [];
  const asked = [...period, ...formatFilters(plan, language)].join('; ');
  const span = await readDataRange(open, plan);
  const dates = span && formatRange(span, language);
  if (language === 'zh') {
    return `没有数据${asked && `（${asked}）`}，这不等于零。${dates ? `有数据的日期：${dates}。` : ''}`;
  }
  const hint = dates ? ` Dates that have data: ${dates}.` : '';
  return `There is no data${asked && ` for ${asked}`}, which is not the same as zero.${hint}`;
}
