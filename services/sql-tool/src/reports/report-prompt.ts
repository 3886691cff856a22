import { grains } from '@tallybus/contracts/report-definition';
import { getFieldLabel } from '@tallybus/semantic-model/bound-report';
import { getUnit } from '@tallybus/semantic-model/describe-plan';
import { getLabel } from '@tallybus/semantic-model/labels';
import type { OpenReport } from './open-report.ts';

/** Summarizes a report's fields for the prompt, without querying the source. */
export function buildReportPrompt({ id, name, report }: OpenReport): string {
  const { label, description } = report.definition;
  const formatField = (fieldName: string, ...notes: (string | undefined)[]): string => {
    const words = getFieldLabel(report, fieldName, 'en');
    const differs = words.toLowerCase() !== fieldName.toLowerCase().replaceAll('_', ' ');
    const annotations = [differs && words, ...notes].filter(Boolean).join(', ');
    return annotations ? `${fieldName} (${annotations})` : fieldName;
  };
  const metrics = [...report.metrics.values()].map((one) =>
    formatField(one.name, getUnit(one, 'en')),
  );
  const dimensions = [...report.dimensions.values()].map((one) =>
    formatField(one.name, ...Object.keys(one.definition.values ?? {}).slice(0, 12)),
  );
  const title = [getLabel(label, 'en') ?? name, description].filter(Boolean).join('. ');
  const groups = [...dimensions, ...(report.time ? grains : [])];
  return `reportId ${id}: ${title}\nmetrics: ${metrics.join(', ')}\ndimensions: ${groups.join(', ')}`;
}
