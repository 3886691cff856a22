import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TallybusError } from '@tallybus/contracts/errors';
import { decodeText, unicodeEncodings } from '@tallybus/runtime/decode-text';
import type { Environment } from '@tallybus/runtime/settings';
import { type PlacedDocument, parseDocuments } from './parse-documents.ts';

const maxFileBytes = 4 * 1024 * 1024;

/** The documents of these files, and of the YAML files anywhere in these folders. */
export function readDocuments(paths: string[], env: Environment): PlacedDocument[] {
  const documents = [...new Set(paths.flatMap(filesAt))].flatMap((file) =>
    parseDocuments(readText(file), file, env),
  );
  if (documents.length > 0) return documents;
  throw new TallybusError('invalid_request', `There is nothing to apply in ${paths.join(', ')}.`);
}

function filesAt(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new TallybusError('invalid_request', `There is no file or folder ${path}.`);
  if (!found.isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .filter((entry) => entry.isDirectory() || /\.ya?ml$/i.test(entry.name))
    .map(({ name }) => join(path, name))
    .sort()
    .flatMap(filesAt);
}

function readText(file: string): string {
  if (statSync(file).size > maxFileBytes) {
    throw new TallybusError('too_large', `${file} is over 4 MB. Split it.`);
  }
  const text = decodeText(readFileSync(file), unicodeEncodings);
  if (text === undefined) throw new TallybusError('invalid_request', `${file} is not text.`);
  const line = text.split('\n').findIndex((one) => /[\uFFFD\0]/.test(one)) + 1;
  if (line === 0) return text;
  throw new TallybusError(
    'invalid_request',
    `${file}:${line}: This is not UTF-8. Save it as that.`,
  );
}
