import type { Quantity } from './quantities.ts';
import { type Binding, clauseBoundary, type Mention } from './row-labels.ts';

/** A quantity with the words around it, which say what it can be. */
export interface Claim {
  quantity: Quantity;
  binding: Binding;
  /** Every label in the sentence, or in the previous one if this one has none. */
  mentions: Mention[];
  /** In lower case, back to the previous number or clause boundary. */
  before: string;
  /** In lower case, up to the next number or clause boundary. */
  after: string;
  sentence: string;
}

const cues = {
  total:
    /total|overall|\ball\b|altogether|combined|together|across|\bsum|entire|whole|\bof(?: the)?\W*$|总|合计|共|全|整体|累计|占/,
  combination:
    /together|combined|\bboth\b|total|between them|(?:add|come|amount)s? up to|\bsum|\bthese\b|\btop\b|合计|共|合占|加|之和|两|前/,
  remainder: /\brest\b|\bothers?\b|remain|其[余他它]|剩/,
  average: /average|\bmean\b|\bper\b|\beach\b|\bavg\b|\ba (?:day|week|month|year)\b|均|每|单价/,
  comparison:
    /\b(?:more|less|fewer|higher|lower|above|below|ahead|behind|short|gap|lead|spread|up|down|by|rose|rise|fell|fall|grew|larger|smaller|extra|additional)\b|differ|increas|decreas|declin|drop|grow|gain|jump|chang|climb|slip|\badd(?:ed|ing)\b|\bnet\b|\bsurg|\btrail|\bbeat|\bexceed\w* .* by|净|[多少高低差增减降涨跌升滑落]|领先|超出|[环同]比/,
  negative:
    /loss|lost|negative|minus|deficit|refund|\b(?:down|fell|fall|lower|less|below|shr[au]nk)\b|decreas|declin|drop|slip|slid|dip|shrink|[亏负降减跌少低滑退]/,
  decrease:
    /\b(?:down|fell|lower|less|fewer|below)\b|decreas|declin|drop|下降|减少|下滑|下跌|降幅|跌幅/,
  increase: /\b(?:up|rose|higher|more|above|grew)\b|increas|jump|增长|增加|上升|上涨/,
};

export function hasCue({ before, after }: Claim, cue: keyof typeof cues): boolean {
  return cues[cue].test(before) || cues[cue].test(after);
}

/** "Rose by 20" and "+20" state a difference; "rose to 20" states a value. */
export function isComparison(claim: Claim): boolean {
  const { quantity, before, sentence } = claim;
  if (quantity.kind === 'points' || /[-−+]/.test(sentence[quantity.start] ?? '')) return true;
  if (
    quantity.kind === 'percent' &&
    /growth|increase|decline|增速|增长率|[增涨降跌]幅/i.test(sentence)
  )
    return true;
  const statesValue = /(?:\b(?:to|from|at|with)|[至到从由的])[\s*$¥￥€£]*$/.test(before);
  return (
    hasCue(claim, 'comparison') &&
    (!statesValue || /^\W*(?:\w+ )?(?:more|less|fewer)/.test(claim.after))
  );
}

export function getContext(
  sentence: string,
  quantities: Quantity[],
  index: number,
): Pick<Claim, 'before' | 'after'> {
  const { start, end } = quantities[index] as Quantity;
  const before = sentence.slice(quantities[index - 1]?.end ?? 0, start).toLowerCase();
  const after = sentence.slice(end, quantities[index + 1]?.start).toLowerCase();
  // The "and" of "between East and West is 2,800" ends no clause.
  return {
    before: before.split(/[,;，；]/).at(-1) ?? '',
    after: after.split(clauseBoundary)[0] ?? '',
  };
}

const approximate =
  /(?:about|around|roughly|approx\w*\.?|nearly|almost|close to|some|[~≈约近]为?)[\s*$¥￥€£]*$/;
const lowerBound =
  /(?:over|more than|above|at least|(?:sur)?passed|topped|crossed|exceed\w*|超过?|逾|突破|高于)了?[\s*$¥￥€£]*$/;
const upperBound = /(?:under|less than|fewer than|below|不到|不足|低于)[\s*$¥￥€£]*$/;

/** Whether `actual` rounds to the quantity. After "about" or "over", trailing zeros are rounding. */
export function matchesValue(claim: Claim, actual: number): boolean {
  const { quantity, before, after, sentence } = claim;
  const { value, step, mantissa } = quantity;
  const error = (value >= 0 && actual < 0 && hasCue(claim, 'negative') ? -actual : actual) - value;
  // With no label, a single digit is a count, and would match many rounded cells.
  const isCount =
    step === 1 &&
    Math.abs(value) < 10 &&
    quantity.kind === 'plain' &&
    claim.binding.mentions.length === 0;
  if (isCount && !approximate.test(before)) return error === 0;
  if (Math.abs(error) <= step / 2 + Math.abs(value) * 1e-14) return true;
  // With no label, any cell is a candidate, so a bound must be closer.
  const maxRelativeError = claim.binding.mentions.length > 0 ? 0.1 : 0.05;
  if (!(Math.abs(error) <= Math.abs(value) * maxRelativeError)) return false;
  const zeroCount = mantissa.includes('.')
    ? 0
    : mantissa.length - mantissa.replace(/0+$/, '').length;
  const roundedStep = step * 10 ** zeroCount;
  if (
    lowerBound.test(before) ||
    /^ ?[多余+]|^.?以上/.test(after) ||
    /[多余]/.test(sentence.slice(quantity.start, quantity.end))
  ) {
    return error > 0 && error < roundedStep;
  }
  if (upperBound.test(before)) return error < 0 && -error < roundedStep;
  const isApproximate = approximate.test(before) || /^.{0,2}左右/.test(after);
  return isApproximate && Math.abs(error) <= Math.min(roundedStep / 2, Math.abs(value) / 20);
}
