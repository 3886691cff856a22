import { detectLanguage } from '@tallybus/answer/detect-language';
import type { ReportRequest } from '@tallybus/contracts/report-request';
import type { QuestionReading, readQuestion } from '@tallybus/contracts/reports';
import {
  maxQuestionLength,
  type ParseResult,
  parseQuestion,
  type RejectedQuestion,
} from '@tallybus/semantic-model/question-parser/read';
import type { ReadRequest } from '@tallybus/semantic-model/question-parser/read-request';
import type { z } from 'zod';
import { snapshotReportAccess, wordsFor } from './dimension-values.ts';
import { buildGuidance } from './guidance.ts';
import { type OpenReport, openReports, type ReportServices } from './open-report.ts';

/** An unknown word may be a value that is newer than the list of values. */
const valueCacheMaxAgeMs = 5000;

export async function answerQuestion(
  services: ReportServices,
  { scope, question, previous, guide }: z.output<typeof readQuestion.request>,
  signal: AbortSignal,
): Promise<QuestionReading> {
  const reports = await openReports(services, scope, signal);
  const readings = await Promise.all(
    reports.map((open) => parseForReport(open, question, previous, guide)),
  );
  const found = reports.flatMap((open, index) => {
    const reading = readings[index];
    return reading && 'request' in reading ? [{ open, ...reading }] : [];
  });
  const continued = found.filter(
    ({ open, followsUp }) => followsUp && open.id === previous?.reportId,
  );
  // A follow-up to an answer that was not a report is left to the model, which has the context.
  const standalone = found.filter(({ followsUp }) => guide || !followsUp);
  const [only, ...otherMatches] = continued.length > 0 ? continued : standalone;
  if (only && otherMatches.length === 0) {
    const request = { ...only.request, reportId: only.open.id };
    const redraw =
      only.followsUp && previous !== undefined && differsOnlyInChart(request, previous);
    return { request, redraw, stamps: [] };
  }
  if (!guide) return { stamps: [] };
  const rejection: RejectedQuestion = only
    ? { fault: 'reports', words: found.map(({ open }) => open.name) }
    : findClosestRejection(readings);
  return {
    guidance: await buildGuidance(rejection, reports, detectLanguage(question)),
    stamps: (await Promise.all(reports.map(snapshotReportAccess))).flat(),
  };
}

async function parseForReport(
  open: OpenReport,
  question: string,
  earlier: ReportRequest | undefined,
  refreshOnUnknown: boolean,
): Promise<ParseResult> {
  if (question.length > maxQuestionLength) return { fault: 'long', words: [] };
  const previous = earlier?.reportId === open.id ? toReadRequest(earlier) : undefined;
  const attempt = async (maxAgeMs?: number): Promise<ParseResult> =>
    parseQuestion(question, {
      ...open,
      previous,
      words: await wordsFor(open, question, maxAgeMs),
    });
  const reading = await attempt();
  return refreshOnUnknown && 'fault' in reading && reading.fault === 'unknown'
    ? attempt(valueCacheMaxAgeMs)
    : reading;
}

function toReadRequest({
  metrics = [],
  dimensions = [],
  period,
  ...rest
}: ReportRequest): ReadRequest {
  const hasDates = typeof period === 'object' && (period.from ?? period.to);
  return { ...rest, metrics, dimensions, period: hasDates ? period : undefined };
}

function differsOnlyInChart(request: ReportRequest, previous: ReportRequest): boolean {
  const getQueryKey = (one: ReportRequest): string => {
    const { reportId, metrics, dimensions, period, filters, order, top, compare } =
      toReadRequest(one);
    return JSON.stringify([reportId, metrics, dimensions, period, filters, order, top, compare]);
  };
  return request.chart !== undefined && getQueryKey(request) === getQueryKey(previous);
}

/** Selects the rejection with the least unrecognized text. */
function findClosestRejection(readings: ParseResult[]): RejectedQuestion {
  const getDistance = ({ fault, words }: RejectedQuestion): number =>
    fault === 'unknown' ? words.join(' ').length : 0;
  const rejection = readings.filter((reading) => 'fault' in reading);
  return (
    rejection.sort((one, other) => getDistance(one) - getDistance(other))[0] ?? {
      fault: 'incomplete',
      words: [],
    }
  );
}
