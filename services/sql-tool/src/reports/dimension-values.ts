import type { AccessSnapshot } from '@tallybus/contracts/data-access';
import type { BoundDimension, BoundReport } from '@tallybus/semantic-model/bound-report';
import { Statement } from '@tallybus/semantic-model/compiler/statement';
import { normalize, tokenize } from '@tallybus/semantic-model/question-parser/tokens';
import {
  reportWords,
  type Vocabulary,
  valueWords,
} from '@tallybus/semantic-model/question-parser/vocabulary';
import {
  type AccessValuesByTable,
  mergeAccessValues,
} from '../access/values/access-value-reader.ts';
import { createSnapshots } from '../access/visible-tables.ts';
import { listReportTables, type OpenReport } from './open-report.ts';

const freshForMs = 60_000;
const maxListed = 1000;
const maxValueTokens = 12;
const maxCandidates = 900;

interface Listing {
  listedAt: number;
  values: Map<string, string[]>;
  /** Dimensions with too many values to list. A question's own phrases are looked up in them. */
  unlisted: BoundDimension[];
  words: Vocabulary[];
  accessValues: AccessValuesByTable;
}

const listings = new WeakMap<BoundReport, Listing>();

/** The dimensions' values as the asker's policies show them. */
export async function listValues(open: OpenReport, maxAgeMs = freshForMs): Promise<Listing> {
  const { report } = open;
  const known = listings.get(report);
  const reader = open.view.accessValues;
  const isFresh = known && Date.now() - known.listedAt < maxAgeMs;
  if (isFresh && (await reader.isStillGranted(known.accessValues))) return known;
  const dimensions = [...report.dimensions.values()];
  const { value: lists, accessValues } = await reader.recordDuring(listReportTables(open), () =>
    Promise.all(dimensions.map((dimension) => selectValues(open, dimension))),
  );
  const values = new Map<string, string[]>();
  const unlisted: BoundDimension[] = [];
  for (const [index, dimension] of dimensions.entries()) {
    const list = lists[index];
    if (list) values.set(dimension.name, list);
    else unlisted.push(dimension);
  }
  const listing = {
    listedAt: Date.now(),
    values,
    unlisted,
    accessValues,
    words: [reportWords(report), valueWords(report, values)],
  };
  listings.set(report, listing);
  return listing;
}

/** The values of the dimension that were last listed, if any. It costs no query. */
export function getCachedValues({ report }: OpenReport, { name }: BoundDimension): string[] {
  return listings.get(report)?.values.get(name) ?? [];
}

/** The access behind anything that is said about the report's data, its listed values included. */
export async function snapshotReportAccess(open: OpenReport): Promise<AccessSnapshot[]> {
  const tables = listReportTables(open);
  const listed = listings.get(open.report)?.accessValues ?? new Map();
  const current = await open.view.accessValues.recordValues(tables);
  return createSnapshots(tables, open.access, mergeAccessValues([listed, current]));
}

/** All the words that the reader needs for this question, beyond the common ones. */
export async function wordsFor(
  open: OpenReport,
  question: string,
  maxAgeMs?: number,
): Promise<Vocabulary[]> {
  const { words, unlisted } = await listValues(open, maxAgeMs);
  const phrases = unlisted.length > 0 ? phrasesIn(question) : [];
  if (phrases.length === 0) return words;
  const found = await Promise.all(
    unlisted.map(async (dimension): Promise<[string, string[]]> => {
      const candidates = [...phrases, ...Object.keys(dimension.definition.values ?? {})];
      return [dimension.name, (await selectValues(open, dimension, candidates)) ?? []];
    }),
  );
  return [...words, valueWords(open.report, new Map(found))];
}

/** Undefined if there are too many. A joined table, being small, is read alone if it can be. */
export async function selectValues(
  open: OpenReport,
  { column }: BoundDimension,
  among?: string[],
): Promise<string[] | undefined> {
  const { where } = open.report;
  const report =
    where.length > 0 ? open.report : { ...open.report, table: column.table, joins: [] };
  const statement = new Statement(report, open.view.dialect);
  const subject = statement.column(column);
  const candidates = among?.filter((text) => column.kind === 'text' || /^\d{1,18}$/.test(text));
  if (candidates?.length === 0 || column.kind.startsWith('date')) return [];
  const tests = statement.conditions([
    ...where,
    { column, condition: candidates ?? { not: null } },
  ]);
  const sql = `SELECT DISTINCT ${subject} ${statement.from()} WHERE ${tests.join(' AND ')} LIMIT ${maxListed + 1}`;
  const { rows, truncated } = await open.lookUp(statement.finish(sql));
  return truncated || rows.length > maxListed ? undefined : rows.map(([value]) => String(value));
}

/** Every run of words, short ones first, as written and as the reader sees it. */
function phrasesIn(question: string): string[] {
  const texts = [...new Set([question, normalize(question)])].map((text) => ({
    text,
    tokens: tokenize(text),
  }));
  const phrases = new Set<string>();
  for (let length = 1; length <= maxValueTokens; length++) {
    for (const { text, tokens } of texts) {
      for (const [index, { end }] of tokens.slice(length - 1).entries()) {
        phrases.add(text.slice(tokens[index]?.start, end));
      }
    }
  }
  return [...phrases].slice(0, maxCandidates);
}
