const stopWords = new Set(
  `a an and any are as at be been by can did do does each for from give had has have how i in into is
  it its list many me more most much of on or our please return show than that the their them there
  these they this those to was we were what when where which who whose with all find`.split(/\s+/),
);

const pieces = /\p{Script=Han}+|\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{L}+|\d+/gu;

/** The words of a question or of a name such as `InvoiceLine`. Chinese gives pairs of characters. */
export function extractTerms(text: string): string[] {
  return (text.match(pieces) ?? []).flatMap((piece) => {
    if (/^\p{Script=Han}/u.test(piece)) return listBigrams([...piece]);
    const word = piece.toLowerCase();
    return stopWords.has(word) ? [] : stemWord(word);
  });
}

function listBigrams(characters: string[]): string[] {
  if (characters.length === 1) return characters;
  return characters.slice(1).map((character, at) => characters[at] + character);
}

function stemWord(word: string): string {
  if (word.length <= 3) return word;
  return word
    .replace(/ies$/, 'y')
    .replace(/(?<![su])s$/, '')
    .replace(/(?<=.{3})(ing|ed|e)$/, '');
}
