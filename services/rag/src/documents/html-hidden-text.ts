import type { DefaultTreeAdapterTypes } from 'parse5';

type Parent = DefaultTreeAdapterTypes.ParentNode;
type Element = DefaultTreeAdapterTypes.Element;

interface StyleRule {
  /** From the subject outwards. Each holds a tag, `.class` and `#id` names. */
  compounds: string[][];
  specificity: number;
  declarations: string;
}

const hidingValues = new Map([
  ['display', /^none$/],
  ['visibility', /^(hidden|collapse)$/],
  ['content-visibility', /^hidden$/],
  ['opacity', /^0(\.0*)?%?$/],
  ['mso-hide', /^all$/],
]);
const supportedSelector = /^[-\w.#\s>\P{ASCII}]+$/u;
const inlineSpecificity = 1e6;

/** Empties each element that the `hidden` attribute, its own style or a `<style>` rule hides. */
export function removeHiddenElements(document: Parent): void {
  const rules = listStyleSheets(document).flatMap(parseRules);
  const rulesBySubject = Map.groupBy(rules.entries(), ([, rule]) => rule.compounds[0]?.at(-1));

  function visitChildren(parent: Parent, inheritsZeroFontSize: boolean): void {
    for (const child of parent.childNodes) {
      if ('value' in child && inheritsZeroFontSize) child.value = '';
      if (!('tagName' in child)) continue;
      const matching = listNames(child)
        .flatMap((name) => rulesBySubject.get(name) ?? [])
        .filter(([, rule]) => matchesRule(child, rule))
        .sort(([a], [b]) => a - b);
      const inline = { specificity: inlineSpecificity, declarations: getAttribute(child, 'style') };
      const style = computeStyle([...matching.map(([, rule]) => rule), inline]);
      const fontSize = style.get('font-size');
      if (isHidden(child, style)) clearElement(child);
      else visitChildren(child, fontSize ? /^0[a-z%]*$/.test(fontSize) : inheritsZeroFontSize);
    }
  }
  visitChildren(document, false);
}

function isHidden(element: Element, style: Map<string, string>): boolean {
  // A page that is hidden until its script has loaded is not hidden text.
  if (element.tagName === 'html' || element.tagName === 'body') return false;
  return (
    element.attrs.some(({ name, value }) => name === 'hidden' && value !== 'until-found') ||
    hidingValues.entries().some(([property, value]) => value.test(style.get(property) ?? ''))
  );
}

/** Table cells and rows stay, since the spans of other cells count them. */
function clearElement(element: Element): void {
  element.attrs = element.attrs.filter(({ name }) => name.endsWith('span'));
  element.childNodes = [];
  if (!['td', 'th', 'tr'].includes(element.tagName)) element.tagName = 'template';
}

function computeStyle(rules: Omit<StyleRule, 'compounds'>[]): Map<string, string> {
  const declarations = rules.flatMap(({ declarations, specificity }) =>
    declarations.split(';').map((declaration) => {
      const [property = '', value = '', flag] = declaration.toLowerCase().split(/[:!]/);
      const priority = specificity + (flag?.trim() === 'important' ? 2 * inlineSpecificity : 0);
      return { property: property.trim(), value: value.trim(), priority };
    }),
  );
  declarations.sort((a, b) => a.priority - b.priority);
  return new Map(declarations.map(({ property, value }) => [property, value]));
}

function listStyleSheets(parent: Parent): string[] {
  return parent.childNodes.flatMap((child) => {
    if (!('tagName' in child)) return [];
    if (child.tagName !== 'style') return listStyleSheets(child);
    if (!/^(|all|screen)$/i.test(getAttribute(child, 'media'))) return [];
    return child.childNodes.flatMap((text) => ('value' in text ? text.value : []));
  });
}

/** Top-level rules only: whether a rule inside `@media` applies depends on the device. */
function parseRules(css: string): StyleRule[] {
  const rules: StyleRule[] = [];
  const pieces = css.replace(/\/\*.*?(\*\/|$)|<!--|-->/gs, '').split(/([{}])/);
  let depth = 0;
  for (const [index, piece] of pieces.entries()) {
    if (piece === '}') depth = Math.max(0, depth - 1);
    if (piece !== '{' || depth++ > 0) continue;
    const declarations = pieces[index + 1] ?? '';
    if (!/display|visibility|opacity|mso-hide|font-size/i.test(declarations)) continue;
    const selectors = pieces[index - 1]?.split(';').at(-1) ?? '';
    for (const selector of selectors.startsWith('@') ? [] : selectors.split(',')) {
      if (!supportedSelector.test(selector)) continue;
      const parts = selector.match(/[^\s>]+/g) ?? [];
      const compounds = parts.map((part) => part.split(/(?=[.#])/)).reverse();
      const weights = compounds.flat().map((name) => ({ '#': 1e4, '.': 100 })[name[0] ?? ''] ?? 1);
      rules.push({ compounds, declarations, specificity: weights.reduce((a, b) => a + b, 0) });
    }
  }
  return rules;
}

function matchesRule(subject: Element, { compounds }: StyleRule): boolean {
  let matchCount = 0;
  for (let node: Parent | null = subject; node && 'tagName' in node; node = node.parentNode) {
    const names = listNames(node);
    if (compounds[matchCount]?.every((name) => names.includes(name))) matchCount++;
    if (matchCount === 0 || matchCount === compounds.length) break;
  }
  return matchCount === compounds.length;
}

function listNames(element: Element): string[] {
  const classes = getAttribute(element, 'class').match(/\S+/g) ?? [];
  return [element.tagName, `#${getAttribute(element, 'id')}`, ...classes.map((it) => `.${it}`)];
}

export function getAttribute(element: Element, attributeName: string): string {
  return element.attrs.find(({ name }) => name === attributeName)?.value ?? '';
}
