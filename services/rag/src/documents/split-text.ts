/** The places where text may be cut, from the best to the worst. */
const boundaries = [
  /\n\n+/g,
  /[.!?]["'”’)]?\s+|[。！？][”’」）]?\s*/g,
  /\n/g,
  /[,;:]\s+|[，；、]/g,
  /\s+/g,
];

/** Cuts text into pieces of at most `size` characters, which joined give the text again. */
export function splitText(text: string, size: number, level = 0): string[] {
  if (text.length <= size) return [text];
  const boundary = boundaries[level];
  if (!boundary) return splitAnywhere(text, size);
  const ends = Array.from(text.matchAll(boundary), (match) => match.index + match[0].length);
  return [...ends, text.length].flatMap((end, at) =>
    splitText(text.slice(ends[at - 1] ?? 0, end), size, level + 1),
  );
}

function splitAnywhere(text: string, size: number): string[] {
  return text.match(new RegExp(`[^]{1,${size}}(?![\\udc00-\\udfff])`, 'g')) ?? [];
}

/** At most the last `length` characters of a text, starting at a word. */
export function getTail(text: string, length: number): string {
  if (length <= 0) return '';
  const start = /\s|.(?=\p{sc=Han})/u;
  const tail = text.slice(-length - 1);
  const match = start.exec(tail);
  return match ? tail.slice(match.index + match[0].length) : '';
}
