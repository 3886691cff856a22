import { preserveNumberText } from '@tallybus/client/yaml-number';
import { type ConfigDocument, documentSchema } from '@tallybus/contracts/documents';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Environment } from '@tallybus/runtime/settings';
import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  type ScalarTag,
  visit,
} from 'yaml';

export interface PlacedDocument {
  document: ConfigDocument;
  /** `file:line` of a dotted path, or of as much of it as the document has. */
  placeOf(path: string): string;
}

export function parseDocuments(text: string, file: string, env: Environment): PlacedDocument[] {
  const lineCounter = new LineCounter();
  const place = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}`;
  const refuse = (offset: number | undefined, message: string): never => {
    throw new TallybusError('invalid_request', `${place(offset)}: ${message}`);
  };
  const options = { lineCounter, prettyErrors: false, merge: true, customTags: [envTag(env)] };

  return parseAllDocuments(text.replace(/\r\n?/g, '\n'), options).flatMap((parsed) => {
    // A warning is a guess, such as taking an unknown tag for text.
    const [fault] = [...parsed.errors, ...parsed.warnings];
    if (fault) {
      const line = text.split(/\r\n?|\n/)[lineCounter.linePos(fault.pos[0]).line - 1] ?? '';
      const hint = /[\u00A0\u3000]/.test(line) ? '. The line has a no-break or wide space.' : '';
      refuse(fault.pos[0], fault.message + hint);
    }
    const start = parsed.contents?.range[0];
    let value: unknown;
    try {
      visit(parsed, { Scalar: (_, node) => preserveNumberText(node) });
      value = parsed.toJS();
      JSON.stringify(value);
    } catch (error) {
      refuse(start, (error as Error).message.split('\n')[0] ?? '');
    }
    if (value === null) return [];
    const document =
      documentSchema.safeParse(value).data ??
      refuse(start, 'A document is a map that begins with "kind:". Put "---" between two.');
    return { document, placeOf: (path) => place(getOffset(parsed.contents, path) ?? start) };
  });
}

function envTag(env: Environment): ScalarTag {
  return {
    tag: '!env',
    resolve(name, onError) {
      const value = env[name];
      if (!value) onError(`The environment variable ${name} is not set.`);
      return value;
    },
  };
}

/** A key may itself hold dots, as `orders.status` does. */
function getOffset(node: unknown, path: string): number | undefined {
  const entries = isSeq(node)
    ? node.items.map((value, index) => ({ name: String(index), key: value, value }))
    : isMap(node)
      ? node.items.map(({ key, value }) => ({ name: isScalar(key) ? `${key}` : '', key, value }))
      : [];
  const entry = entries.find(({ name }) => `${path}.`.startsWith(`${name}.`));
  if (!entry || !isNode(entry.key)) return undefined;
  return getOffset(entry.value, path.slice(entry.name.length + 1)) ?? entry.key.range?.[0];
}
