import type { Annotation, Check } from '@tallybus/contracts/report-data';
import type { CheckCode, RowSuspect, Suspect } from '@tallybus/sql/analysis/checks/suspect';
import { annotatePattern, confirmLiteral } from './confirm-literal.ts';
import { confirmText } from './confirm-text.ts';
import type { Prober } from './prober.ts';

const passMessages: Record<CheckCode, string> = {
  join_fan_out: 'No join repeats the rows of an aggregate.',
  missing_join_condition: 'No join lacks a condition.',
  unmatched_literal: 'Each text literal matches a stored value.',
  range_end: 'No date range drops rows of its last day.',
  date_arithmetic: 'No date is treated as a number.',
  integer_division: 'No integer division discards a remainder.',
  not_in_null: 'No NOT IN list contains NULL.',
  null_comparison: 'No value is compared with NULL.',
  outer_join_filter: 'No filter drops the unmatched rows of an outer join.',
  outer_join_count: 'No count includes the unmatched rows of an outer join.',
  numeric_text: 'No numbers are ordered as text.',
  ungrouped_column: 'Each ungrouped column has one value in each group.',
};

/** Gives one entry for each finding, and one for each other code that applies. Never rejects. */
export async function runChecks(prober: Prober, suspects: Suspect[]): Promise<Check[]> {
  const outcomes = await Promise.all(suspects.map((suspect) => runCheck(prober, suspect)));
  return [...Map.groupBy(outcomes, ({ code }) => code).values()].flatMap((checks) => {
    const { warning, not_run, passed = [] } = Object.groupBy(checks, ({ status }) => status);
    const listed = warning || not_run ? [...(warning ?? []), ...(not_run ?? [])] : passed;
    return [...new Map(listed.map((check) => [check.message, check])).values()];
  });
}

export async function listPatternAnnotations(
  prober: Prober,
  suspects: Suspect[],
): Promise<Annotation[]> {
  const annotations = await Promise.all(
    suspects.map((suspect) =>
      suspect.kind === 'literal'
        ? annotatePattern(prober, suspect).catch(() => undefined)
        : undefined,
    ),
  );
  return [
    ...new Map(annotations.filter((it) => it !== undefined).map((it) => [it.message, it])).values(),
  ];
}

async function runCheck(prober: Prober, suspect: Suspect): Promise<Check> {
  const { code } = suspect;
  try {
    const message = await confirmSuspect(prober, suspect);
    return message
      ? { code, status: 'warning', message }
      : { code, status: 'passed', message: passMessages[code] };
  } catch {
    // The server's error may quote a row filter or a value.
    const claim = passMessages[code].replace(/^./, (letter) => letter.toLowerCase());
    return {
      code,
      status: 'not_run',
      message: `A probe timed out or failed, so it is not confirmed that ${claim}`,
    };
  }
}

function confirmSuspect(prober: Prober, suspect: Suspect): Promise<string | undefined> {
  switch (suspect.kind) {
    case 'rows':
      return confirmRows(prober, suspect);
    case 'literal':
      return confirmLiteral(prober, suspect);
    case 'text':
      return confirmText(prober, suspect);
  }
}

async function confirmRows(
  prober: Prober,
  { refutations = [], confirmations, describe }: RowSuspect,
): Promise<string | undefined> {
  for (const probes of refutations) {
    const results = await Promise.all(probes.map((sql) => prober.readRows(sql, () => true)));
    if (results.every((rows) => rows.length === 0)) return undefined;
  }
  const firstRows = [];
  for (const sql of confirmations) {
    // Only an empty result is cached, so a finding always rests on the current rows.
    const [row] = await prober.readRows(sql, (rows) => rows.length === 0);
    if (!row) return undefined;
    firstRows.push(row);
  }
  return describe(firstRows[0] ?? []);
}
