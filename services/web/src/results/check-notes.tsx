import { Alert } from '@mantine/core';
import { listResultNotices } from '@tallybus/answer/result-predicates';
import type { ReportData } from '@tallybus/contracts/report-data';
import { CircleHelp, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTexts } from './texts.ts';

const icons = { warning: <TriangleAlert />, not_run: <CircleHelp />, note: <Info /> };

export function ResultNotices({ result }: { result: ReportData }): ReactNode {
  const t = useTexts();
  return listResultNotices(result).map(({ level, message }) => (
    <Alert
      key={level + message}
      color={level === 'warning' ? 'yellow' : 'gray'}
      icon={icons[level]}
      radius={0}
      py={8}
      px="sm"
      role="note"
      style={{ overflowWrap: 'anywhere' }}
    >
      <b>{t.levels[level]}</b> {message}
    </Alert>
  ));
}

/** Names each check with its status. Reports and supplied rows say where they come from instead. */
export function CheckSummary({ result }: { result: ReportData }): ReactNode {
  const t = useTexts();
  const { checks, reading, supplied } = result;
  if (!checks) return !reading && !supplied && <div>{t.notChecked}</div>;
  const outcomes = new Set(
    checks.map(({ code, status }) => `${t.checkNames[code] ?? code} (${t.statuses[status]})`),
  );
  return (
    <div>
      <b>{t.checked}</b> {[...outcomes].join(' · ') || t.noCheckApplies}
    </div>
  );
}
