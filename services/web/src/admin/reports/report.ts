import type { Label, ReportDefinition } from '@tallybus/contracts/report-definition';
import type { ReportRecord } from '@tallybus/gateway/api-types';
import { ChartColumn } from 'lucide-react';
import { client } from '../../api/client.ts';
import { currentLanguage } from '../../texts/language.ts';
import type { Kind, Option } from '../records/kind.ts';
import { useReportTexts } from './texts.ts';

export type Report = ReportRecord;

export const reports: Kind<Report> = {
  path: '/agent/report',
  permission: 'agent:report',
  page: '/admin/reports',
  icon: ChartColumn,
  label: 'name',
  blank: {},
  useTexts: useReportTexts,
};

export async function draftDefinition(
  dataSourceId: string,
  table: string,
): Promise<ReportDefinition> {
  const path = `${reports.path}/draft`;
  return (await client.call<Pick<Report, 'definition'>>('POST', path, { dataSourceId, table }))
    .definition;
}

/** A report's metrics or dimensions, under their labels in the user's language. */
export function fieldOptions(fields: Record<string, { label?: Label }> = {}): Option[] {
  return Object.entries(fields).map(([value, { label = value }]) => ({
    value,
    label:
      typeof label === 'string'
        ? label
        : (label[currentLanguage()] ?? Object.values(label)[0] ?? value),
  }));
}
