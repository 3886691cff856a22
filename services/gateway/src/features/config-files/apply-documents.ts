import type { Applied, ConfigDocument, Outcome } from '@tallybus/contracts/documents';
import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import { and, eq } from 'drizzle-orm';
import type { Caller } from '../../auth/caller.ts';
import { requirePermission } from '../../auth/require-login.ts';
import { type Change, changeTenant } from '../../crud/change.ts';
import { buildScopeCondition, getColumn } from '../../crud/read.ts';
import type { Resource, Values, Warning } from '../../crud/resource.ts';
import { createRecord, updateRecord } from '../../crud/save.ts';
import type { Gateway } from '../../gateway.ts';
import { type DocumentKind, documentKinds } from './kinds.ts';
import { RecordIndex } from './links.ts';
import { getDocumentKey, getNonDefaultFields, toBody } from './translate.ts';

/** Thrown to roll the transaction back. */
const rollbackSignal = new Error('Nothing is to be stored.');

/** Saves the documents atomically. Each line of an error begins with the invalid field's path. */
export async function applyDocuments(
  gateway: Gateway,
  caller: Caller,
  { documents, dryRun }: { documents: ConfigDocument[]; dryRun: boolean },
): Promise<Applied> {
  const sortedDocuments = sortByKind(documents);
  const warnings: Warning[] = [];
  const outcomes: Outcome[] = [];
  await changeTenant(gateway, caller, async (change) => {
    const context = { ...change, warnings, recordIndex: new RecordIndex(change), saved: new Set() };
    for (const { kind, document, index } of sortedDocuments) {
      outcomes.push(
        await applyDocument(context, kind, document).catch(createErrorMapper(index, kind.resource)),
      );
    }
    // Committing an empty change would invalidate every replica's caches.
    if (dryRun || outcomes.every(({ action }) => action === 'unchanged')) throw rollbackSignal;
  }).catch((error) => {
    if (error !== rollbackSignal) throw error;
  });
  return {
    outcomes: outcomes.map((entry) =>
      dryRun && entry.action === 'created' ? { ...entry, id: undefined } : entry,
    ),
    warnings: warnings.map(({ message }) => message),
  };
}

function sortByKind(
  documents: ConfigDocument[],
): { kind: DocumentKind; document: ConfigDocument; index: number }[] {
  const entries = documents.map((document, index) => {
    const kind = documentKinds.find((entry) => entry.kind === document.kind);
    if (kind) return { kind, document, index };
    const names = documentKinds.map((entry) => entry.kind);
    throw createFieldError(
      ['documents', index, 'kind'],
      'invalid_value',
      `must be one of ${names.join(', ')}.`,
      { values: names },
    );
  });
  return entries.sort(
    (entry, otherEntry) =>
      documentKinds.indexOf(entry.kind) - documentKinds.indexOf(otherEntry.kind),
  );
}

type ApplyContext = Change & { recordIndex: RecordIndex; saved: Set<unknown> };

async function applyDocument(
  change: ApplyContext,
  kind: DocumentKind,
  document: ConfigDocument,
): Promise<Outcome> {
  const { resource, restrictionFields = [] } = kind;
  const body = await toBody(kind, document, change.recordIndex);
  const name = String(body[resource.label] ?? '').trim();
  const existing = await findExistingRecord(change, kind, { ...body, [resource.label]: name });
  requirePermission(change.caller, `${resource.permission}:${existing ? 'edit' : 'add'}`);

  const id = existing ? String(existing.id) : await createRecord(change, resource, body);
  if (change.saved.has(`${kind.kind} ${id}`))
    throw createInvalidRequestError(`"${name}" is described twice.`);
  change.saved.add(`${kind.kind} ${id}`);
  const record = { kind: kind.kind, name, id };
  if (!existing) return { ...record, action: 'created', fields: [] };

  // A field that the document omits is reset to its default.
  const defaults: Values = (await resource.loadDefaults?.(change)) ?? {};
  const clear = getNonDefaultFields(resource, existing).filter((field) =>
    body[field] === undefined ? existing[field] !== defaults[field] : body[field] === null,
  );
  const omittedRestriction = clear.find(
    (field) => restrictionFields.includes(field) && body[field] === undefined,
  );
  if (omittedRestriction) {
    const key = getDocumentKey(resource, omittedRestriction);
    throw createInvalidRequestError(
      `"${name}" is limited by ${key}, which this leaves out. Copy it from "tallybus export", or write "${key}: null" to lift the limit.`,
    );
  }
  const changed = await updateRecord(change, resource, { id, body, clear });
  const fields = changed.map((field) => getDocumentKey(resource, field));
  return { ...record, action: fields.length > 0 ? 'changed' : 'unchanged', fields };
}

async function findExistingRecord(
  { db, caller }: Change,
  { resource, scopeField }: DocumentKind,
  body: Values,
): Promise<Values | undefined> {
  const { table, label } = resource;
  const keyConditions = [label, ...(scopeField ? [scopeField] : [])].map((field) =>
    eq(getColumn(table, field), String(body[field] ?? '')),
  );
  const [existing, duplicate] = await db
    .select()
    .from(table)
    .where(and(buildScopeCondition(resource, caller.identity), ...keyConditions))
    .limit(2);
  if (!duplicate) return existing;
  throw createInvalidRequestError(
    `More than one stored ${resource.name} is named "${body[label]}". Rename one.`,
  );
}

/** Prefixes each problem with the document's index, and maps API field names to document keys. */
function createErrorMapper(index: number, resource: Resource): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof TallybusError)) throw error;
    const problems = error.message.split(/\n|; (?=[^\s:]+: )/).map((problem) => {
      const [, field, rest] = /^([^\s:.]+)((?:\.[^:]+)?: .*)$/.exec(problem) ?? [];
      return `documents.${index}${field ? `.${getDocumentKey(resource, field)}${rest}` : `: ${problem}`}`;
    });
    const issues = error.issues?.map((issue) => ({
      ...issue,
      path: [
        'documents',
        index,
        ...issue.path.map((segment, depth) =>
          depth === 0 ? getDocumentKey(resource, String(segment)) : segment,
        ),
      ],
    }));
    throw new TallybusError(error.code, problems.join('\n'), { cause: error, issues });
  };
}

function createInvalidRequestError(message: string): TallybusError {
  return new TallybusError('invalid_request', message);
}
