import type { ConfigDocument } from '@tallybus/contracts/documents';
import { Document, isScalar, visit } from 'yaml';

export function writeDocuments(documents: ConfigDocument[]): string {
  return documents.map((document) => toYaml(document) + passwordHint(document)).join('---\n');
}

function toYaml(value: ConfigDocument): string {
  const document = new Document(value, { aliasDuplicateObjects: false, merge: true });
  visit(document, {
    Scalar(_, text) {
      // As a block, a text of white space alone would lose its spaces.
      if (/^\s+$/.test(String(text.value))) text.type = 'QUOTE_DOUBLE';
    },
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && list.items.join().length < 60;
    },
  });
  return document.toString({ lineWidth: 100, flowCollectionPadding: false, blockQuote: 'literal' });
}

function passwordHint({ kind, name }: ConfigDocument): string {
  if (kind !== 'source') return '';
  const words = `${name} password`.toUpperCase().match(/[A-Z\d]+/g) ?? [];
  return `# password: !env ${words.join('_')}\n`;
}
