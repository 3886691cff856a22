import { type DefaultTreeAdapterTypes, parse } from 'parse5';
import type { Block } from './block.ts';
import { getAttribute, removeHiddenElements } from './html-hidden-text.ts';
import { tableBlocks } from './table.ts';
import { oneLine } from './tidy.ts';

type Node = DefaultTreeAdapterTypes.ChildNode;
type Element = DefaultTreeAdapterTypes.Element;

const unseen = new Set(['script', 'style', 'template', 'noscript', 'svg', 'title']);
const paragraphs = new Set(
  `address article aside blockquote button caption center dd details div dl dt fieldset figcaption
  figure footer form header hr legend li main nav ol option p section summary table tbody td th
  thead tr ul`.split(/\s+/),
);
const struckOut = new Set(['del', 's', 'strike']);
const widestSpan = 100;

export function readHtml(html: string): Block[] {
  const document = parse(html);
  removeHiddenElements(document);
  return getBlocks(document.childNodes);
}

function getBlocks(nodes: Node[]): Block[] {
  const blocks: Block[] = [];
  let prose = '';

  function endParagraph(following: Block[] = []): void {
    const text = prose.split('\n').map(oneLine).join('\n').trim();
    if (text) blocks.push({ kind: 'prose', text });
    prose = '';
    for (const block of following) blocks.push(block);
  }

  function visit(node: Node): void {
    if ('value' in node) prose += node.value.replace(/\s+/g, ' ');
    if (!('tagName' in node) || unseen.has(node.tagName)) return;
    const whole = wholeBlocks(node);
    if (whole || paragraphs.has(node.tagName)) endParagraph(whole);
    if (whole) return;
    prose += textBefore(node);
    node.childNodes.forEach(visit);
    prose += textAfter(node);
    if (paragraphs.has(node.tagName)) endParagraph();
  }

  nodes.forEach(visit);
  endParagraph();
  return blocks;
}

/** The blocks of an element that is read as a whole. */
function wholeBlocks(element: Element): Block[] | undefined {
  const level = /^h([1-6])$/.exec(element.tagName)?.[1];
  if (level) return [{ kind: 'heading', level: Number(level), text: getText(element) }];
  if (element.tagName === 'pre') return [{ kind: 'prose', text: rawText(element) }];
  if (element.tagName !== 'table') return undefined;
  const sections = [element, ...getChildren(element, 'thead', 'tbody', 'tfoot')];
  const rows = sections.flatMap((section) => getChildren(section, 'tr'));
  if (rows.length === 0) return undefined;
  return [...getBlocks(getChildren(element, 'caption')), ...tableBlocks(getGrid(rows))];
}

/** A cell that spans rows is repeated in each, so that every row stands alone. */
function getGrid(rows: Element[]): string[][] {
  const grid = rows.map((): string[] => []);
  for (const [at, row] of rows.entries()) {
    let column = 0;
    for (const cell of getChildren(row, 'td', 'th')) {
      while (grid[at]?.[column] !== undefined) column++;
      const text = getText(cell);
      for (const spanned of grid.slice(at, at + span(cell, 'rowspan'))) spanned[column] = text;
      column += span(cell, 'colspan');
    }
  }
  return grid;
}

function span(cell: Element, name: string): number {
  return Math.min(Math.max(Number.parseInt(getAttribute(cell, name), 10) || 1, 1), widestSpan);
}

/** Marks what only its look sets apart: 10<sup>6</sup> is not 106, nor is a struck price valid. */
function textBefore(element: Element): string {
  if (struckOut.has(element.tagName)) return '~~';
  if (element.tagName === 'sup' && /^[-−+]?\d/.test(rawText(element))) return '^';
  if (element.tagName !== 'input' || getAttribute(element, 'type') !== 'checkbox') return '';
  return element.attrs.some(({ name }) => name === 'checked') ? '[x] ' : '[ ] ';
}

function textAfter(element: Element): string {
  if (struckOut.has(element.tagName)) return '~~';
  if (element.tagName === 'br') return '\n';
  if (element.tagName === 'img') return getAttribute(element, 'alt');
  const href = getAttribute(element, 'href');
  const leadsAway = element.tagName === 'a' && /^https?:/.test(href);
  return leadsAway && !href.includes(rawText(element)) ? ` (${href})` : '';
}

function getText(element: Element): string {
  const texts = getBlocks(element.childNodes).map(({ text }) => text);
  return oneLine(texts.join(' '));
}

function rawText(node: Node): string {
  if ('value' in node) return node.value;
  if (node.nodeName === 'br') return '\n';
  return 'childNodes' in node ? node.childNodes.map(rawText).join('') : '';
}

function getChildren(element: Element, ...names: string[]): Element[] {
  return element.childNodes.filter(
    (child): child is Element => 'tagName' in child && names.includes(child.tagName),
  );
}
