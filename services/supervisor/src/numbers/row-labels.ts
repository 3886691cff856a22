import type { Evidence, EvidenceTable, Label } from './evidence.ts';
import type { Quantity, Range } from './quantities.ts';

/** A row's label in a sentence. One spelling may be a label in several tables or columns. */
export interface Mention extends Range {
  labels: Label[];
}

export interface Binding {
  /** The labels that the number is attributed to. */
  mentions: Mention[];
  /** No other number and no clause boundary separates the number from its label. */
  isAdjacent: boolean;
}

export const clauseBoundary = /[,;，；—]|\b(?:and|while|but|whereas)\b/;

export function overlaps(first: Range, second: Range): boolean {
  return first.start < second.end && second.start < first.end;
}

/** The labels in `sentence`, in order. Of two that overlap, the longer one counts. */
export function findMentions(
  sentence: string,
  { labels }: Evidence,
  quantities: Quantity[],
): Mention[] {
  // İ is the one character whose lower case is longer.
  const text = sentence.replaceAll('İ', 'I').toLowerCase();
  const found: Mention[] = [];
  for (const [spelling, spellingLabels] of labels) {
    for (
      let start = text.indexOf(spelling);
      start !== -1;
      start = text.indexOf(spelling, start + 1)
    ) {
      const mention = { start, end: start + spelling.length, labels: spellingLabels };
      const splitsWord = [start, mention.end].some(
        (index) =>
          index > 0 && /^(?:[\p{Script=Latin}\d]{2})$/u.test(text.slice(index - 1, index + 1)),
      );
      // "in", "us" and "may" are words; "IN", "US" and "May" are labels.
      const isCommonWord = /^(?:[a-z]{1,2}|may|the|and|all|total)$/.test(
        sentence.slice(start, mention.end),
      );
      const isAmount = quantities.some(
        (quantity) =>
          overlaps(quantity, mention) &&
          (!/\p{L}/u.test(spelling) || quantity.start < start || quantity.end > mention.end),
      );
      const isLowerCaseShortForm =
        spellingLabels.every(({ isShortForm }) => isShortForm) &&
        /\p{Ll}/u.test(sentence[start] ?? '');
      // "前三季度" is the first three quarters.
      const isCount = sentence[start - 1] === '前' && spelling.endsWith('季度');
      if (!splitsWord && !isCommonWord && !isLowerCaseShortForm && !isCount && !isAmount)
        found.push(mention);
    }
  }
  const mentions: Mention[] = [];
  for (const mention of found.sort((a, b) => b.end - b.start - (a.end - a.start))) {
    if (!mentions.some((other) => overlaps(other, mention))) mentions.push(mention);
  }
  return mentions.sort((a, b) => a.start - b.start);
}

/** What may stand between a number and a label that follows it: "4,000 yuan for East". */
const trailingLink =
  /^\**(?: (?!and|but|while|than|up|down|more|less|fewer|higher|lower)[a-z]+){0,3} (?:for|in|from|on) (?:the )?\**$|^\**\s?[元单笔个件人]?\s?(?:来自|属于|的)\**$/;

/** Attributes each quantity to the labels before it, or to the one that is linked after it. */
export function bindQuantities(
  sentence: string,
  quantities: Quantity[],
  mentions: Mention[],
): Binding[] {
  const trailing = quantities.map((quantity, index) => {
    const next = mentions.find(({ start }) => start >= quantity.end);
    if (!next || next.start > (quantities[index + 1]?.start ?? Infinity)) return undefined;
    const gap = sentence.slice(quantity.end, next.start);
    const isParenthesized = /^\S{0,3} ?[(（]$/.test(gap) && /[)）]/.test(sentence[next.end] ?? '');
    // In "412 cancelled orders" the label is an adjective, but not in "East 4,000 West 1,200".
    const clause = sentence.slice(0, quantity.start).split(clauseBoundary).at(-1) ?? '';
    const hasOwnLabel = mentions.some(
      (mention) =>
        mention.end <= quantity.start &&
        mention.start >= quantity.start - clause.length &&
        sharesColumn(mention, next),
    );
    const isAdjective = !hasOwnLabel && /^\**(?: |\s?[笔个名位家条]\s?)$/.test(gap);
    return isAdjective || isParenthesized || trailingLink.test(gap) ? next : undefined;
  });
  const isRespective = /respectively|分别|依次/.test(sentence);
  let current: Mention[] = [];
  return quantities.map((quantity, index) => {
    const previousEnd = quantities[index - 1]?.end ?? 0;
    const preceding = mentions.filter(
      (mention) =>
        mention.start >= previousEnd &&
        mention.end <= quantity.start &&
        !trailing.includes(mention),
    );
    current = replaceMentions(current, preceding);
    const linked = trailing[index];
    if (linked) {
      current = replaceMentions(current, [linked]);
      return { mentions: current, isAdjacent: true };
    }
    if (isRespective) {
      const listed = current.filter((mention) => sharesColumn(mention, current.at(-1) as Mention));
      const firstIndex = quantities.findIndex(({ start }) => start >= (listed.at(-1)?.end ?? 0));
      const own = listed[index - firstIndex];
      if (own && listed.length > 1)
        return { mentions: replaceMentions(current, [own]), isAdjacent: true };
    }
    const last = preceding.at(-1);
    if (last) {
      const isAdjacent = !clauseBoundary.test(sentence.slice(last.end, quantity.start));
      return { mentions: current, isAdjacent };
    }
    // "With 4,000, East leads" names the row after the number.
    return { mentions: current.length > 0 ? current : mentions, isAdjacent: false };
  });
}

export function sharesColumn(first: Mention, second: Mention): boolean {
  return first.labels.some(({ table, column }) =>
    second.labels.some((label) => label.table === table && label.column === column),
  );
}

/** A label stays in force until another of the same column follows. */
function replaceMentions(current: Mention[], added: Mention[]): Mention[] {
  return [
    ...current.filter((old) => !added.some((mention) => sharesColumn(old, mention))),
    ...added,
  ];
}

/** The rows that have a mentioned label in every mentioned column, or else in any of them. */
export function selectRows(table: EvidenceTable, mentions: Mention[]): number[] {
  const labels = mentions.flatMap((mention) =>
    mention.labels.filter((label) => label.table === table),
  );
  const rowSets = [...Map.groupBy(labels, ({ column }) => column).values()].map(
    (group) => new Set(group.flatMap(({ rows }) => rows)),
  );
  if (rowSets.length === 0) return [];
  const common = rowSets.reduce((first, second) => first.intersection(second));
  return [...(common.size > 0 ? common : rowSets.reduce((first, second) => first.union(second)))];
}
