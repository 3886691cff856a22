import { packagePath } from '@tallybus/runtime/package-path';
import { extractText, getDocumentProxy } from 'unpdf';
import type { Block } from './block.ts';

export async function readPdf(file: Buffer): Promise<Block[]> {
  const options = { verbosity: 0, cMapUrl: `${packagePath('cli/dist/cmaps')}/`, cMapPacked: true };
  const pdf = await getDocumentProxy(new Uint8Array(file), options);
  try {
    const { text: pages } = await extractText(pdf);
    return pages.map((text, at) => ({ kind: 'prose', text: unwrap(text), page: at + 1 }));
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** Joins the lines that the page's width broke in mid-sentence. */
function unwrap(text: string): string {
  return text
    .replace(/[\u2e80-\u2fdf\ufb00-\ufb06]/g, (glyph) => glyph.normalize('NFKC'))
    .replace(/(?<=\p{Ll}-)\n(?=\p{Ll})/gu, '')
    .replace(/(?<=[\p{L},]) ?\n(?=\p{Ll})/gu, ' ')
    .replace(/\n(?<=[^\n]{20}[\p{sc=Han}，、]\n)(?=\p{sc=Han})/gu, '');
}
