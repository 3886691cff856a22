import stringWidth from 'string-width';

/** How many terminal columns a text takes. A Chinese character or an emoji takes two. */
export function getWidth(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

export function widest(texts: string[]): number {
  return texts.reduce((most, text) => Math.max(most, getWidth(text)), 0);
}

export function pad(text: string, width: number, align: 'left' | 'right' = 'left'): string {
  const space = ' '.repeat(Math.max(0, width - getWidth(text)));
  return align === 'left' ? text + space : space + text;
}

/** Cuts a text that is wider than `width`, between characters, and marks the cut. */
export function shorten(text: string, width: number): string {
  if (text.length * 2 <= width) return text;
  let [kept, used] = ['', 0];
  // No character that people read is longer than this, and a huge cell need not be segmented.
  const head = text.slice(0, width * 16);
  for (const { segment } of graphemes().segment(head)) {
    used += getWidth(segment);
    if (used > width) return `${kept}…`;
    if (used < width) kept += segment;
  }
  return head === text ? text : `${kept}…`;
}

let segmenter: Intl.Segmenter | undefined;

function graphemes(): Intl.Segmenter {
  segmenter ??= new Intl.Segmenter();
  return segmenter;
}
