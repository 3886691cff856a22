import type { Bus } from '@tallybus/bus/bus';
import {
  checkReport,
  describeReports,
  draftReport,
  explainChange,
  readQuestion,
  runReport,
} from '@tallybus/contracts/reports';
import type { Service } from '@tallybus/runtime/service';
import { checkDefinition } from './check-definition.ts';
import { draftDefinition } from './draft-definition.ts';
import { explainMetricChange } from './explain-change.ts';
import { openReports, type ReportServices } from './open-report.ts';
import { answerQuestion } from './read-question.ts';
import { buildReportPrompt } from './report-prompt.ts';
import { answerRequest } from './run-report.ts';

export function serveReports(bus: Bus, services: ReportServices): Service[] {
  const { queries } = services;
  return [
    bus.serve(readQuestion, (asked, { signal }) => answerQuestion(services, asked, signal)),
    bus.serve(runReport, (asked, { signal }) => answerRequest(services, asked, signal)),
    bus.serve(explainChange, (asked, { signal }) => explainMetricChange(services, asked, signal)),
    bus.serve(describeReports, async ({ scope }, { signal }) => {
      const reports = await openReports(services, scope, signal);
      return { description: reports.map(buildReportPrompt).join('\n') };
    }),
    bus.serve(checkReport, async (asked, { signal }) => {
      await checkDefinition(queries, asked, signal);
      return {};
    }),
    bus.serve(draftReport, async ({ access, table }) => ({
      definition: draftDefinition(await queries.openToCheck({ access }), table),
    })),
  ];
}
