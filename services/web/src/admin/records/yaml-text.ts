import { preserveNumberText } from '@tallybus/client/yaml-number';
import { Document, isNode, isScalar, parseDocument, visit } from 'yaml';

/** At most 15 digits, so that none is rounded, and no leading zero. */
const exactQuantity = /^-?(?!(?:\.?\d){16})(0|[1-9]\d*|(?=\.))(\.\d*)?(e[-+]?\d{1,2})?$/i;

/**
 * Reads YAML, and so JSON too. It throws an error that names the line. Blank text is null. With
 * `hasQuantities`, 1.0 and 1e3 are numbers, not codes that keep their text.
 */
export function readYaml(text: string, { hasQuantities = false } = {}): unknown {
  const document = parseDocument(text);
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw new Error(fault.message.split(':\n')[0]);
  visit(document, {
    Scalar(key, node) {
      const isQuantity = hasQuantities && key !== 'key' && exactQuantity.test(node.source ?? '');
      if (!isQuantity) preserveNumberText(node);
    },
  });
  return document.toJS();
}

/** Any field's value, for display. */
export function formatValue(value: unknown): string {
  return typeof value === 'object' ? writeYaml(value).trimEnd() : String(value ?? '');
}

export function writeYaml(value: unknown): string {
  if (value == null || Object.keys(value).length === 0) return '';
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_key, node, path) {
      node.flow = node.items.every(isScalar);
      // A blank line sets apart a workflow's steps.
      if (path.length === 3 && !node.flow)
        for (const item of node.items.slice(1)) if (isNode(item)) item.spaceBefore = true;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** Where a path's value is in the text, or else the nearest value that holds it. */
export function getPlace(text: string, path: (string | number)[]): [number, number] {
  const document = parseDocument(text);
  for (let depth = path.length; depth > 0; depth--) {
    const node = document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return [node.range[0], node.range[1]];
  }
  return [0, 0];
}
