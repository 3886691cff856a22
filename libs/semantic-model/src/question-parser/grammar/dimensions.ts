import { isGrain } from '../../bound-report.ts';
import type { Intent } from '../intent.ts';
import {
  addMarkers,
  addUniqueName,
  applyGrouping,
  type Clause,
  getName,
  isChineseTerm,
  type Match,
} from './clause.ts';

function applyValueFilter({ value }: Match, { values }: Intent): void {
  values.set(getName(value), [...(values.get(getName(value)) ?? []), String(value?.value)]);
}

/** A bare number is a value only beside its dimension's name: "store 12". */
const namesItsDimension = ({ value, dimension }: Match): boolean =>
  dimension ? dimension.name === value?.name : !/^[\d.,]+$/.test(value?.text ?? '');

export const filters: Clause[] = [
  {
    pattern: 'and|or|comma|versus and|or? dimension? value',
    topic: 'value',
    when: ({ value, dimension }, { topic, intent }) =>
      topic === 'value' &&
      [...intent.values.keys()].at(-1) === value?.name &&
      (!dimension || dimension.name === value?.name),
    apply: (match, intent) => {
      applyValueFilter(match, intent);
      if (match.versus) addUniqueName(intent.dimensions, match.value);
    },
  },
  ...['dimension value', 'value dimension', 'by? value'].map(
    (pattern): Clause => ({
      pattern,
      topic: 'value',
      when: (match, { intent, topic, before }) => {
        const { value } = match;
        // "Rock and Canada" might be either or both, and "North East" is neither North nor East.
        const listed = topic === 'value' && before?.kind === 'and' && !value?.afterPreposition;
        const runOn = topic === 'value' && isChineseTerm(value);
        return namesItsDimension(match) && !listed && (runOn || !intent.values.has(getName(value)));
      },
      apply: applyValueFilter,
    }),
  ),
  {
    pattern: 'dimension',
    when: ({ dimension }, { topic, before }) =>
      topic === 'value' && before?.kind === 'value' && before.name === dimension?.name,
  },
];

export const groupings: Clause[] = [
  { pattern: 'by by? dimension name?', topic: 'group', apply: applyGrouping },
  {
    pattern: 'and|comma and? dimension',
    topic: 'group',
    when: ({ dimension }, { topic, after }) =>
      topic === 'group' &&
      (after?.kind !== 'value' || (after.afterPreposition && !dimension?.afterPreposition)),
    apply: applyGrouping,
  },
  {
    pattern: 'by? trend',
    topic: 'group',
    apply: (match, intent) => (match.trend?.name ? applyGrouping : addMarkers)(match, intent),
  },
  {
    pattern: 'all dimension',
    topic: 'other',
    when: ({ dimension }) => !isGrain(getName(dimension)),
    apply: ({ dimension }, intent) => addUniqueName(intent.unfiltered, dimension),
  },
  {
    // "Regional sales", "月销售额", "list the regions by sales".
    pattern: 'dimension',
    topic: 'group',
    when: ({ dimension }, { before, after }) =>
      before?.kind !== 'aggregate' &&
      ((after?.kind === 'metric' && !after.afterPreposition) ||
        (isChineseTerm(dimension) && after?.kind === 'aggregate') ||
        (dimension?.plural && after?.kind === 'by')),
    apply: (match, intent) => {
      applyGrouping(match, intent);
      if (match.dimension?.plural) intent.marks.push({ kind: 'sort', text: '' });
    },
  },
];
