const english = `one two three four five six seven eight nine ten eleven twelve thirteen fourteen
  fifteen sixteen seventeen eighteen nineteen twenty`.split(/\s+/);
const tens = { thirty: 30, forty: 40, fifty: 50, sixty: 60, ninety: 90 };
const chineseDigits = '零一二三四五六七八九';

const numberWords = new Map([
  ...english.map((word, index): [string, number] => [word, index + 1]),
  ...Object.entries(tens),
]);

export const chineseNumber =
  '(?:[二三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九])';

/** A pattern for a small whole number, in digits or in either language's words. */
export const smallNumber = `(?:\\d{1,3}|(?:${[...numberWords.keys()].join('|')})\\b|${chineseNumber})`;

export function parseNumber(text: string): number {
  if (/^\d/.test(text)) return Number(text.replaceAll(',', ''));
  const known = numberWords.get(text.toLowerCase());
  if (known) return known;
  const plain = text.replace('两', '二').replaceAll('〇', '零');
  const digits = (part: string): number =>
    Number(Array.from(part, (digit) => chineseDigits.indexOf(digit)).join(''));
  const [before = '', after] = plain.split('十');
  return after === undefined ? digits(before) : (digits(before) || 1) * 10 + digits(after);
}
