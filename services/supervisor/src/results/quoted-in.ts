import { Decimal } from 'decimal.js';

/** A row of a table, said to be taken from a text. */
export interface Claim {
  labels: string[];
  values: (string | null)[];
}

type Token = { label: string } | { number: string } | 'break';

/** A number, the labels that were last named before it, and how many numbers came between. */
interface Mention {
  labels: string;
  number: string;
  place: number;
}

// "1,200" is one number in prose and two in a CSV line, so both readings are tried.
const numberForms = [
  String.raw`(?:(?<![\w])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?`,
  String.raw`(?:(?<![\w])-)?\d+(?:\.\d+)?`,
];

// The comma between a number and a text field of one JSON object ends nothing.
const clauseEnd = String.raw`[;、\n]|,(?!\s*"[^"]{1,100}"\s*:\s*")\s*`;

/**
 * Whether every value stands with its own labels in the sources. Finding the numbers alone would
 * let a model swap two rows.
 */
export function isQuotedIn(claims: Claim[], sources: string[]): boolean {
  const folded = claims.map(({ labels, values }) => ({
    labels: labels.map(fold),
    values: values.map((value) => value && canonical(value)),
  }));
  const text = fold(sources.join('\n'));
  return numberForms.some((numberForm) => {
    const tokens = tokenise(text, folded, numberForm);
    return (
      standsWithLabels(folded, mentions(tokens, folded, { acrossBreaks: true })) ||
      standsWithLabels(folded, mentions(tokens.toReversed(), folded, { acrossBreaks: false })) ||
      isListedInParallel(folded, tokens)
    );
  });
}

function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase().trim();
}

function canonical(number: string): string {
  return new Decimal(number.replaceAll(',', '')).toString();
}

function tokenise(text: string, claims: Claim[], numberForm: string): Token[] {
  const labels = [...new Set(claims.flatMap((claim) => claim.labels))]
    .filter((label) => label !== '')
    .sort((one, other) => other.length - one.length)
    .map(labelPattern);
  const pattern = new RegExp(`(${labels.join('|') || '(?!)'})|(${numberForm})|${clauseEnd}`, 'g');
  return [...text.matchAll(pattern)].map(([, label, number]) =>
    label ? { label } : number ? { number: canonical(number) } : 'break',
  );
}

/** A label must not be found inside a longer word or number. */
function labelPattern(label: string): string {
  const before = /^[a-z\d]/.test(label) ? '(?<![a-z\\d.])' : '';
  const after = /\d$/.test(label) ? '(?!\\.?\\d)' : /[a-z]$/.test(label) ? '(?![a-z])' : '';
  return before + RegExp.escape(label) + after;
}

function mentions(tokens: Token[], claims: Claim[], options: { acrossBreaks: boolean }): Mention[] {
  const columns = (claims[0]?.labels ?? []).map(
    (_, column) => new Set(claims.map(({ labels }) => labels[column])),
  );
  let current = columns.map(() => '');
  let place = 0;
  const found: Mention[] = [];
  for (const token of tokens) {
    if (token === 'break') {
      if (!options.acrossBreaks) current = columns.map(() => '');
    } else if ('label' in token) {
      current = current.map((last, index) =>
        columns[index]?.has(token.label) ? token.label : last,
      );
      place = 0;
    } else {
      const labels = current.join('\n');
      found.push({ labels, number: token.number, place: columns.length > 0 ? place++ : 0 });
    }
  }
  return found;
}

/** A column's values must all have the same place after their labels, as in a table or a list. */
function standsWithLabels(claims: Claim[], found: Mention[]): boolean {
  const places = new Map<string, Set<number>>();
  for (const { labels, number, place } of found) {
    const key = `${labels}\n${number}`;
    places.getOrInsert(key, new Set()).add(place);
  }
  return (claims[0]?.values ?? []).every((_, column) => {
    const perRow = claims
      .filter(({ values }) => values[column] !== null)
      .map(({ labels, values }) => places.get(`${labels.join('\n')}\n${values[column]}`));
    const [first = new Set<number>()] = perRow;
    return [...first].some((place) => perRow.every((row) => row?.has(place)));
  });
}

/** "Jan, Feb and Mar were 3, 5 and 8": the labels in one run, and each column in another. */
function isListedInParallel(claims: Claim[], tokens: Token[]): boolean {
  if (claims.length < 2 || claims[0]?.labels.length !== 1) return false;
  const run = (items: (string | null | undefined)[]): string => `\0${items.join('\0')}\0`;
  const listed = run(
    tokens.flatMap((token) => (token === 'break' ? [] : Object.values<string>(token))),
  );
  return (
    listed.includes(run(claims.map(({ labels }) => labels[0]))) &&
    claims[0].values.every((_, column) =>
      listed.includes(run(claims.map(({ values }) => values[column]))),
    )
  );
}
