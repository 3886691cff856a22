import type { AccessSnapshot } from '@tallybus/contracts/data-access';
import { createFieldError, type TallybusError } from '@tallybus/contracts/errors';
import type { Language } from '@tallybus/contracts/language';
import type { Annotation } from '@tallybus/contracts/report-data';
import type { Condition, Scalar } from '@tallybus/contracts/report-definition';
import type { BoundColumn, BoundDimension } from '@tallybus/semantic-model/bound-report';
import { Statement } from '@tallybus/semantic-model/compiler/statement';
import type { ReportPlan } from '@tallybus/semantic-model/planner';
import { createSnapshots } from '../access/visible-tables.ts';
import { isContactValue, isSensitiveColumn } from '../catalog/sensitive-columns.ts';
import { getCachedValues, selectValues } from './dimension-values.ts';
import { mayBeMisspelling } from './misspelling.ts';
import { listReportTables, type OpenReport } from './open-report.ts';

const maxListedValues = 50;

interface Listing {
  stored: string[];
  stamps: AccessSnapshot[];
}

/**
 * A value that no row has would match nothing, yet be named in the caption. It is replaced by the one
 * stored value that differs only in case, accents or spacing. Otherwise throws `report_invalid`,
 * unless the value is excluded and resembles no stored one: that gives an annotation.
 */
export async function resolveFilterValues(
  open: OpenReport,
  plan: ReportPlan,
  language: Language,
): Promise<{ plan: ReportPlan; annotations: Annotation[] }> {
  const annotations: Annotation[] = [];
  const filters = await Promise.all(
    plan.filters.map(async (filter) => {
      const dimension = plan.report.dimensions.get(filter.name);
      if (!dimension || !['text', 'integer', 'number'].includes(filter.column.kind)) return filter;
      const onAbsent = (value: Scalar): void => {
        annotations.push(describeAbsentExclusion(dimension, value, language));
      };
      return {
        ...filter,
        condition: await resolveCondition(open, dimension, filter.condition, onAbsent),
      };
    }),
  );
  return { plan: { ...plan, filters }, annotations };
}

async function resolveCondition(
  open: OpenReport,
  dimension: BoundDimension,
  condition: Condition,
  onAbsent: (value: Scalar) => void,
): Promise<Condition> {
  if (condition === null) return null;
  if (typeof condition !== 'object' || Array.isArray(condition)) {
    return resolveValues(open, dimension, [condition].flat());
  }
  if (condition.not == null) return condition;
  return {
    ...condition,
    not: await resolveValues(open, dimension, [condition.not].flat(), onAbsent),
  };
}

async function resolveValues(
  open: OpenReport,
  dimension: BoundDimension,
  values: Scalar[],
  onAbsent?: (value: Scalar) => void,
): Promise<Scalar[]> {
  const { column, definition } = dimension;
  const known = new Set([
    ...Object.keys(definition.values ?? {}),
    ...getCachedValues(open, dimension),
  ]);
  const unverified = values.filter(
    (value) => !known.has(String(value)) && !isInType(column, value),
  );
  if (unverified.length === 0) return values;
  const found = new Set(await selectMatches(open, column, unverified));
  const replacements = new Map<Scalar, Scalar>();
  let listing: Listing | undefined;
  for (const value of unverified) {
    if (found.has(String(value))) continue;
    // The server may match a value that it stores otherwise: by its collation, or 1.5 for 1.50.
    if (found.size > 0 && (await selectMatches(open, column, [value])).length > 0) continue;
    listing ??= await listStoredValues(open, dimension);
    const folded = foldValue(value);
    const [match, secondMatch] = listing.stored.filter((text) => foldValue(text) === folded);
    if (match !== undefined && secondMatch === undefined) {
      replacements.set(value, match);
      continue;
    }
    const isSuspect =
      match !== undefined ||
      listing.stored.some((text) => mayBeMisspelling(folded, foldValue(text)));
    if (!onAbsent || isSuspect) throw createUnknownValueError(open, dimension, value, listing);
    onAbsent(value);
  }
  return values.map((value) => replacements.get(value) ?? value);
}

/** A boolean or a label of a MySQL ENUM is valid even while no row has it. */
function isInType({ type }: BoundColumn, value: Scalar): boolean {
  if (type === 'tinyint(1)') return [true, false, 0, 1].includes(value as boolean | number);
  return type.startsWith('enum(') && type.includes(`'${value}'`);
}

/** The stored values that equal any of `values`, in the rows that the user's policies permit. */
async function selectMatches(
  open: OpenReport,
  column: BoundColumn,
  values: Scalar[],
): Promise<string[]> {
  const report = { ...open.report, table: column.table, joins: [] };
  const statement = new Statement(report, open.view.dialect);
  const subject = statement.column(column);
  const [test] = statement.conditions([{ column, condition: values }]);
  const sql = `SELECT DISTINCT ${subject} ${statement.from()} WHERE ${test} LIMIT ${values.length}`;
  const { rows } = await open.lookUp(statement.finish(sql));
  return rows.map(([value]) => String(value));
}

function foldValue(value: Scalar): string {
  return String(value)
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]|\s/g, '')
    .toLowerCase();
}

async function listStoredValues(open: OpenReport, dimension: BoundDimension): Promise<Listing> {
  const tables = listReportTables(open);
  const { value, accessValues } = await open.view.accessValues.recordDuring(tables, () =>
    selectValues(open, dimension),
  );
  return { stored: value ?? [], stamps: createSnapshots(tables, open.access, accessValues) };
}

function describeAbsentExclusion(
  { name }: BoundDimension,
  value: Scalar,
  language: Language,
): Annotation {
  const text = JSON.stringify(value);
  const message =
    language === 'zh'
      ? `没有 ${name} 为 ${text} 的行，因此该值未排除任何行。`
      : `No row has ${name} ${text}, so excluding it removed nothing.`;
  return { code: 'absent_exclusion', message };
}

/** A model reads the message, so it lists values only if prompts may. The issue holds their snapshots. */
function createUnknownValueError(
  { view }: OpenReport,
  { name, column }: BoundDimension,
  value: Scalar,
  { stored, stamps }: Listing,
): TallybusError {
  const source = view.find(column.table)?.columns.find((it) => it.name === column.name);
  const isSensitive =
    !source || isSensitiveColumn(source, column.table) || stored.some(isContactValue);
  const isListed =
    view.sampleValues && !isSensitive && stored.length > 0 && stored.length <= maxListedValues;
  const advice = isListed
    ? `Use one of: ${stored
        .map((text) => JSON.stringify(text.slice(0, 100)))
        .sort()
        .join(', ')}.`
    : `Group by "${name}" to list its values.`;
  const message = `no row has the value ${JSON.stringify(value)}. ${advice}`;
  return createFieldError(
    ['filters', name],
    'unknown_value',
    message,
    { stamps },
    'report_invalid',
  );
}
