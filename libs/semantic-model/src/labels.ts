import type { Language } from '@tallybus/contracts/language';
import type { Label } from '@tallybus/contracts/report-definition';

export function getLabel(label: Label | undefined, language: Language): string | undefined {
  if (typeof label !== 'object') return label;
  return label[language] ?? Object.values(label)[0];
}

export function getLabels(label: Label | undefined): string[] {
  if (label === undefined) return [];
  return typeof label === 'string' ? [label] : Object.values(label);
}

export function formatList(items: string[], language: Language): string {
  return items.join(language === 'zh' ? '、' : ', ');
}

export const grainLabels = {
  day: { en: 'Day', zh: '日' },
  week: { en: 'Week', zh: '周' },
  month: { en: 'Month', zh: '月' },
  quarter: { en: 'Quarter', zh: '季度' },
  year: { en: 'Year', zh: '年' },
};
