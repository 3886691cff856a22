import { isDeepStrictEqual } from 'node:util';
import type { ConfigDocument } from '@tallybus/contracts/documents';
import { createFieldError } from '@tallybus/contracts/errors';
import type { Resource, Values } from '../../crud/resource.ts';
import { getColumnFields } from '../../crud/view.ts';
import type { DocumentKind } from './kinds.ts';
import { links, type RecordIndex } from './links.ts';

const documentKeysByField: Record<string, string> = {
  agentName: 'name',
  agentDescribe: 'description',
};

/** Returns the document key for an API field or a secret's column. */
export function getDocumentKey({ secret }: Resource, field: string): string {
  if (field === secret?.column) return secret.field;
  return links.find((link) => link.field === field)?.key ?? documentKeysByField[field] ?? field;
}

/** Converts a document to the equivalent API request body. */
export async function toBody(
  { resource }: DocumentKind,
  { kind: _, ...document }: ConfigDocument,
  recordIndex: RecordIndex,
): Promise<Values> {
  const fields = Object.keys(resource.fields.shape);
  const keys = fields.map((field) => getDocumentKey(resource, field));
  const body: Values = {};
  for (const [key, value] of Object.entries(document)) {
    const field = fields[keys.indexOf(key)];
    // The API ignores unknown fields, but a misspelled `policies` must be rejected.
    if (!field) {
      const message = `there is no such field. Use one of: ${keys.join(', ')}.`;
      throw createFieldError(key, 'unrecognized_keys', message, { keys: [key] });
    }
    const link = links.find((candidate) => candidate.field === field);
    body[field] = link ? await recordIndex.resolveIds(value, link, key) : value;
  }
  return body;
}

/** The stored fields that are not at their defaults. A secret is never among them. */
export function getNonDefaultFields(resource: Resource, row: Values): string[] {
  return getColumnFields(resource).filter((field) => {
    const defaultValue = resource.fields.shape[field].safeParse(undefined).data ?? null;
    return !isDeepStrictEqual(row[field], defaultValue);
  });
}

export async function toDocument(
  { kind, resource }: DocumentKind,
  row: Values,
  recordIndex: RecordIndex,
): Promise<ConfigDocument> {
  const document: ConfigDocument = { kind };
  for (const field of getNonDefaultFields(resource, row)) {
    const link = links.find((candidate) => candidate.field === field);
    document[getDocumentKey(resource, field)] = link
      ? await recordIndex.resolveNames(row[field], link)
      : row[field];
  }
  return document;
}
