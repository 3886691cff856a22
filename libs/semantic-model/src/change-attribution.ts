import type { Cell } from '@tallybus/contracts/report-data';
import type { ChangeContribution } from '@tallybus/contracts/reports';
import { Decimal } from 'decimal.js';

/** Enough digits for any DECIMAL, so that sums and differences are exact. */
const Exact = Decimal.clone({ precision: 100 });
const quotientDecimalPlaces = 12;

/** The values of each dimension that are listed. The others form one remainder. */
export const maxListedValues = 10;

/** A metric in one period. A sum or count has a denominator of 1 in total, and none by value. */
export interface Measurement {
  numerator: Decimal;
  denominator?: Decimal;
}

export interface Comparison {
  current: Measurement;
  previous: Measurement;
}

export interface DimensionBreakdown {
  dimension: string;
  groups: (Comparison & { value: Cell })[];
  /** The query had more groups than `groups` holds. */
  isIncomplete: boolean;
}

interface Effect {
  change: Decimal;
  mix?: Decimal;
  rate?: Decimal;
  /** The part of the total change that the group's size alone would predict. */
  expected: Decimal;
}

export function parseAmount(cell: Cell | undefined): Decimal {
  return new Exact(String(cell ?? 0));
}

export function getValue({ numerator, denominator }: Measurement): Decimal {
  return denominator ? round(divide(numerator, denominator)) : numerator;
}

/**
 * Splits the change of `total` over each dimension. The dimension in which a value deviates most
 * from the overall trend comes first, and its values are ordered by the size of their contribution.
 */
export function attributeChange(
  total: Comparison,
  breakdowns: DimensionBreakdown[],
  isAdditive: boolean,
): ChangeContribution[] {
  return breakdowns
    .map((breakdown) => attributeToDimension(total, breakdown, isAdditive))
    .sort((a, b) => b.deviation.comparedTo(a.deviation))
    .flatMap(({ contributions }) => contributions);
}

function attributeToDimension(
  total: Comparison,
  { dimension, groups, isIncomplete }: DimensionBreakdown,
  isAdditive: boolean,
): { deviation: Decimal; contributions: ChangeContribution[] } {
  const effects = groups
    .map((group) => ({ value: group.value, ...computeEffect(group, total) }))
    .sort((a, b) => b.change.abs().comparedTo(a.change.abs()));
  const listed = effects.slice(0, maxListedValues);
  const deviation = Exact.max(0, ...listed.map((it) => it.change.minus(it.expected).abs()));
  const residual = getChange(total).minus(Exact.sum(0, ...listed.map(({ change }) => change)));
  const hasRemainder = isIncomplete || effects.length > listed.length;
  const [largest] = listed;
  // Rounding the quotients leaves a residual in the last decimal places.
  if (largest?.rate && isAdditive && !hasRemainder && residual.abs().lt(roundingTolerance)) {
    largest.rate = largest.rate.plus(residual);
    largest.change = largest.change.plus(residual);
  }
  const contributions: ChangeContribution[] = listed.map(({ value, change, mix, rate }) => ({
    dimension,
    value,
    change: change.toFixed(),
    mix: mix?.toFixed(),
    rate: rate?.toFixed(),
  }));
  const remainder = getChange(total).minus(Exact.sum(0, ...listed.map(({ change }) => change)));
  if (isAdditive && (hasRemainder || !remainder.isZero())) {
    contributions.push({ dimension, value: null, change: remainder.toFixed(), isRemainder: true });
  }
  return { deviation, contributions };
}

const roundingTolerance = new Exact(10).pow(2 - quotientDecimalPlaces);

export function getChange({ current, previous }: Comparison): Decimal {
  return getValue(current).minus(getValue(previous));
}

function computeEffect(group: Comparison, total: Comparison): Effect {
  if (total.current.denominator) return computeRatioEffect(group, total);
  const share = divide(group.previous.numerator, total.previous.numerator);
  return { change: getChange(group), expected: share.times(getChange(total)) };
}

/**
 * `mix` is the change of the group's weight, times its distance from the overall ratio. `rate` is
 * the rest: the change of its own ratio, times its mean weight. The weights' changes sum to zero,
 * so the effects of all groups sum to the ratio's change.
 */
function computeRatioEffect(group: Comparison, total: Comparison): Effect {
  const measure = (period: keyof Comparison): { share: Decimal; weight: Decimal } => {
    const { numerator, denominator = zero } = group[period];
    const whole = total[period].denominator ?? zero;
    return { share: divide(numerator, whole), weight: divide(denominator, whole) };
  };
  const [current, previous] = [measure('current'), measure('previous')];
  const weightChange = current.weight.minus(previous.weight);
  const meanWeight = current.weight.plus(previous.weight).div(2);
  const meanRatio = getValue(total.current).plus(getValue(total.previous)).div(2);
  const change = round(current.share.minus(previous.share).minus(weightChange.times(meanRatio)));
  // A group that is absent from one period has no change of rate.
  const hasBothRates = !current.weight.isZero() && !previous.weight.isZero();
  const rate = hasBothRates ? round(getChange(group).times(meanWeight)) : zero;
  return { change, rate, mix: change.minus(rate), expected: meanWeight.times(getChange(total)) };
}

const zero = new Exact(0);

function divide(dividend: Decimal, divisor: Decimal): Decimal {
  return divisor.isZero() ? zero : dividend.div(divisor);
}

function round(value: Decimal): Decimal {
  return value.toDecimalPlaces(quotientDecimalPlaces);
}
