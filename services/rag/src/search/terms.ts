import { stem } from 'porter2';

const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const token = new RegExp(
  String.raw`([${unspaced}]+)|[[\p{L}\p{N}\p{M}]--[${unspaced}]]{1,64}`,
  'gv',
);

/** Words that say how a question is asked rather than what about. */
const functionWords = new Set(
  `a about also am an and any anyone are as at be been being but by can could did do does for from
  had has have how i if in into is it its me my of on or our s should so some such than that the
  their them then there these they this those to was we were what when where which who whom whose
  why will with would you your`.split(/\s+/),
);
const questionWords = /为什么|什么|怎么样|怎么|怎样|如何|多少|哪[些里个儿]?|请问|[谁吗呢]/g;

/**
 * English words are stemmed. A script without spaces is cut into single characters and
 * overlapping pairs, which needs no dictionary and so knows every product name.
 */
export function getTerms(text: string): string[] {
  const terms: string[] = [];
  for (const [word, run] of fold(text).matchAll(token)) {
    if (!run) {
      if (!functionWords.has(word)) terms.push(stem(word));
      continue;
    }
    let previous = '';
    for (const character of run) {
      terms.push(character);
      if (previous) terms.push(previous + character);
      previous = character;
    }
  }
  return terms;
}

const maxQueryTerms = 128;

export function getQueryTerms(query: string): string[] {
  return [...new Set(getTerms(query.replace(questionWords, ' ')))].slice(0, maxQueryTerms);
}

/** Drops case, full-width forms, thousands commas and the accents of Latin letters. */
function fold(text: string): string {
  return text
    .replace(/(?<=\d),(?=\d{3}(?!\d))/g, '')
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase();
}
