export interface Token {
  /** In lower case, without accents. A Han token is one character. */
  text: string;
  /** A `code` is a number, or letters attached to one. It matches only exactly. */
  kind: 'word' | 'han' | 'code';
  /** Offsets in the source text. */
  start: number;
  end: number;
}

const tokenPattern =
  /(\p{sc=Han})|((?:(?<![^\s\(（"'])-)?\p{Nd}+(?:[.,]\p{Nd}+)*)|[[\p{L}\p{M}]--\p{sc=Han}]+(?:[+#]+(?![\p{L}\p{N}]))?/gv;
const foldedLetters: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ı: 'i',
  ς: 'σ',
};

function normalizeText(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/[ßæœøłđðþıς]/g, (letter) => foldedLetters[letter] ?? letter);
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (const { 0: match, 1: han, 2: number, index: start } of text.matchAll(tokenPattern)) {
    const kind = han ? 'han' : number ? 'code' : 'word';
    const normalized = han ?? normalizeText(match);
    if (!normalized) continue;
    const token: Token = { text: normalized, kind, start, end: start + match.length };
    const previous = tokens.at(-1);
    const isAttached = previous && /^[-_/]?$/.test(text.slice(previous.end, start));
    if (isAttached && previous.kind !== 'han' && !han && (number || previous.kind === 'code')) {
      previous.kind = token.kind = 'code';
    }
    tokens.push(token);
  }
  return tokens;
}

/** The text without separators, except between digits: `1-23` is not `12-3`. */
export function joinTokens(tokens: Token[]): string {
  let joined = '';
  for (const { text, kind } of tokens) {
    joined += kind === 'code' && /\d$/.test(joined) && /^\d/.test(text) ? ` ${text}` : text;
  }
  return joined;
}

/** The search terms: each word or code, and each pair of adjacent Han characters. */
export function getTerm(tokens: Token[], index: number): string | undefined {
  const [token, next] = [tokens[index], tokens[index + 1]];
  if (token?.kind !== 'han') return token?.text;
  return next?.kind === 'han' ? token.text + next.text : undefined;
}

/** Whether one insertion, deletion, substitution or transposition turns `a` into `b`. */
export function isOneEditApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1 || a === b) return false;
  let prefix = 0;
  while (a[prefix] === b[prefix]) prefix++;
  if (a.length > b.length) return a.endsWith(b.slice(prefix));
  if (a.length < b.length) return b.endsWith(a.slice(prefix));
  const isSwapped = a[prefix] === b[prefix + 1] && a[prefix + 1] === b[prefix];
  return a.endsWith(b.slice(prefix + (isSwapped ? 2 : 1)));
}
