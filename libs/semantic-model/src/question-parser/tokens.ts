export interface Token {
  /** Without case and accents. */
  key: string;
  start: number;
  end: number;
}

const han = String.raw`\p{Script=Han}`;
const letter = String.raw`(?:(?!${han})[\p{L}\p{M}])`;
const tokenPattern = new RegExp(
  [
    String.raw`\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?`,
    String.raw`\d+(?:\.\d+)?`,
    `${letter}+`,
    String.raw`!=|<>|[<>]=|\S`,
  ].join('|'),
  'gu',
);

/** Full-width forms become plain ones, and a hyphen or underscore inside a word a space. */
export function normalize(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/[‘’]/g, "'")
    .replace(/(?<=[a-z])[-_](?=[a-z])/gi, ' ')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Words, numbers, single Chinese characters and signs. Only white space is left out. */
export function tokenize(normalized: string): Token[] {
  return Array.from(normalized.matchAll(tokenPattern), ({ 0: text, index }) => ({
    key: text
      .toLowerCase()
      .normalize('NFD')
      .replace(/(?<=[a-z])\p{M}+/gu, ''),
    start: index,
    end: index + text.length,
  }));
}

export function getPhraseKey(phrase: string): string {
  return tokenize(normalize(phrase))
    .map(({ key }) => key)
    .join(' ');
}

export function isChinese(text: string): boolean {
  return /\p{Script=Han}/u.test(text);
}
