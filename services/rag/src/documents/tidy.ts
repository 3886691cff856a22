import { stripVTControlCharacters } from 'node:util';

/** Removes the differences between two savings of a text that a reader cannot see. */
export function tidy(text: string): string {
  return stripVTControlCharacters(text)
    .normalize('NFC')
    .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, '\n')
    .replace(/[\u00ad\u200b\u2060\ufeff]|(?![\t\n])\p{Cc}/gu, '')
    .replace(/[\u00a0\u2007\u202f]/g, ' ')
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n');
}

export function oneLine(text: string): string {
  return tidy(text).replace(/\s+/g, ' ').trim();
}
