/** What a terminal would obey rather than show: control codes, and marks that reorder text. */
const commanding = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

function spelledOut(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Keeps line breaks and tabs. */
export function printable(text: string): string {
  return text.replace(commanding, (character) => {
    if (character === '\r') return '';
    return character === '\n' || character === '\t' ? character : spelledOut(character);
  });
}

export function printableLine(text: string): string {
  return printable(text.replace(/\r\n|[\r\n\t]/g, ' '));
}

/** Parses back to the same value. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value).replace(commanding, spelledOut);
}
