import { DOMParser, type Element, XMLSerializer } from '@xmldom/xmldom';
import JSZip from 'jszip';

type Styles = Map<string | undefined, Element>;

/** mammoth ignores Word's "Hidden" font effect, so the runs that have it are removed first. */
export async function removeHiddenText(file: Buffer): Promise<Buffer> {
  const archive = await JSZip.loadAsync(file);
  const stylesXml = (await archive.file('word/styles.xml')?.async('string')) ?? '';
  const hasHiddenStyle = stylesXml.includes('vanish');
  const styleElements = hasHiddenStyle ? findDescendants(parseXml(stylesXml), 'style') : [];
  const styles: Styles = new Map(styleElements.map((it) => [getAttribute(it, 'styleId'), it]));
  let isChanged = false;
  for (const part of archive.file(/^word\/(document\d*|footnotes|endnotes)\.xml$/)) {
    const xml = await part.async('string');
    if (!hasHiddenStyle && !/[<:](vanish|hidden)\b/.test(xml)) continue;
    const root = parseXml(xml);
    const hidden = [
      ...findDescendants(root, 'r').filter((run) => isRunHidden(run, styles)),
      ...findDescendants(root, 'tr').filter((row) => readFlag(findChild(row, 'trPr', 'hidden'))),
    ];
    for (const element of hidden) element.parentNode?.removeChild(element);
    archive.file(part.name, new XMLSerializer().serializeToString(root));
    isChanged = true;
  }
  return isChanged ? archive.generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' }) : file;
}

/** Direct formatting overrides the character style, which overrides the paragraph style. */
function isRunHidden(run: Element, styles: Styles): boolean | undefined {
  let paragraph: Element | null = run;
  while (paragraph && paragraph.localName !== 'p') paragraph = paragraph.parentNode as Element;
  return (
    readFlag(findChild(run, 'rPr', 'vanish')) ??
    isStyleHidden(findChild(run, 'rPr', 'rStyle'), styles) ??
    isStyleHidden(findChild(paragraph, 'pPr', 'pStyle'), styles)
  );
}

function isStyleHidden(reference: Element | undefined, styles: Styles): boolean | undefined {
  // Iterating over a set ends even if `basedOn` forms a cycle.
  const chain = new Set([reference]);
  for (const link of chain) {
    const style = link && styles.get(getAttribute(link, 'val'));
    const isHidden = readFlag(findChild(style, 'rPr', 'vanish'));
    if (isHidden !== undefined) return isHidden;
    chain.add(findChild(style, 'basedOn'));
  }
  return undefined;
}

function readFlag(flag: Element | undefined): boolean | undefined {
  return flag && !['0', 'false', 'off'].includes(getAttribute(flag, 'val') ?? '');
}

function parseXml(xml: string): Element {
  return new DOMParser().parseFromString(xml.trimStart(), 'text/xml').documentElement as Element;
}

function getAttribute(element: Element, name: string): string | undefined {
  return element.getAttributeNS(element.namespaceURI, name) ?? undefined;
}

function findDescendants(root: Element, name: string): Element[] {
  return [...root.getElementsByTagNameNS(root.namespaceURI, name)];
}

function findChild(parent: Element | null | undefined, ...path: string[]): Element | undefined {
  return path.reduce<Element | undefined>(
    (element, name) =>
      [...(element?.childNodes ?? [])].find((child) => child.localName === name) as Element,
    parent ?? undefined,
  );
}
