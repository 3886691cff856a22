import type { Condition } from '@tallybus/contracts/report-definition';
import type { StepOf } from '@tallybus/contracts/workflow/definition';
import { getComparisons, type Test } from '@tallybus/workflow/check-step';
import { Decimal } from 'decimal.js';
import { type Done, done, type Flow } from '../flow.ts';
import { toValue, unusable, type Value } from '../value.ts';

const signsThatPass: Record<Exclude<Test, 'is' | 'not'>, number[]> = {
  gt: [1],
  gte: [0, 1],
  lt: [-1],
  lte: [-1, 0],
};

const numeral = /^-?\d+(\.\d+)?(e[+-]?\d{1,3})?$/i;
const dateAndTime = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(?:\.(\d+))?)?$/;

export function branchStep({ cases }: StepOf<'branch'>, flow: Flow): Done {
  const taken = cases.find(({ when }) =>
    Object.entries(when).every(([reference, test]) => holds(flow.value(reference), test, flow)),
  );
  return done({ next: taken?.next });
}

function holds(value: Value, condition: Condition, flow: Flow): boolean {
  return getComparisons(condition).every(([test, written]) => {
    const operands = written.map((one) =>
      typeof one === 'string' ? flow.typed(one) : toValue(one),
    );
    if (test === 'is' || test === 'not') {
      return operands.some((operand) => equals(value, operand)) === (test === 'is');
    }
    return operands.every(
      (operand) =>
        !isMissing(value) &&
        !isMissing(operand) &&
        signsThatPass[test].includes(compare(value, operand)),
    );
  });
}

function isMissing({ type }: Value): boolean {
  return type === 'null' || type === 'absent';
}

function equals(one: Value, other: Value): boolean {
  if (isMissing(one) || isMissing(other)) return isMissing(one) && isMissing(other);
  return one.type === 'text' ? one.text === other.text : compare(one, other) === 0;
}

/** What cannot be compared fails the step: a quiet "no" would send the run the wrong way. */
function compare(one: Value, other: Value): number {
  const [left, right] = [one, other].map(one.type === 'date' ? asInstant : asNumber);
  if (left && right) return left.cmp(right);
  const [shown, otherShown] = [one, other].map(({ text }) => text.slice(0, 100));
  throw unusable(`"${shown}" cannot be compared with "${otherShown}".`);
}

/** MySQL gives a boolean as 0 or 1. */
function asNumber({ text }: Value): Decimal | undefined {
  if (text === 'true' || text === 'false') return new Decimal(Number(text === 'true'));
  return numeral.test(text) ? new Decimal(text) : undefined;
}

/** A date is its midnight. Times are as the source shows them, so their digits give their order. */
function asInstant({ text }: Value): Decimal | undefined {
  const [, date, time = '00:00:00', fraction = '0'] = dateAndTime.exec(text) ?? [];
  return date ? new Decimal(`${(date + time).replace(/\D/g, '')}.${fraction}`) : undefined;
}
