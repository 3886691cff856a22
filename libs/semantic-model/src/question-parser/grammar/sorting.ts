import type { Direction, Intent } from '../intent.ts';
import {
  addMarkers,
  applyGrouping,
  type Clause,
  type Context,
  getName,
  type Match,
} from './clause.ts';

function sortBy({ metric, dimension, name, direction }: Match, intent: Intent): void {
  const by = metric?.name ?? dimension?.name ?? '#name';
  intent.order.push({ by, direction: (direction ?? name)?.name as Direction | undefined });
}

const isGrouped = ({ dimension }: Match, { intent }: Context): boolean =>
  !dimension || intent.dimensions.includes(getName(dimension));

/** "Highest first" speaks of a number, never of a name. */
const fitsField = ({ direction, metric }: Match): boolean =>
  metric !== undefined || direction?.value !== 'size';

export const sorting: Clause[] = [
  {
    pattern: 'sort direction? by aggregate? metric|dimension|name name? direction?',
    topic: 'order',
    when: (match) => fitsField(match) && !(match.dimension && match.sort?.name === 'size'),
    apply: sortBy,
  },
  {
    pattern: 'by aggregate? metric|dimension|name name? direction? sort? direction?',
    topic: 'order',
    when: (match, context) =>
      match.metric
        ? match.direction || match.sort || isRanking(context)
        : fitsField(match) && (match.direction || match.sort) && isGrouped(match, context),
    apply: sortBy,
  },
  {
    pattern: 'and|comma and? by? metric|dimension|name name? direction? sort?',
    topic: 'order',
    when: (match, context) =>
      context.topic === 'order' &&
      context.intent.order.at(-1)?.direction &&
      fitsField(match) &&
      isGrouped(match, context) &&
      (match.direction || !match.metric),
    apply: sortBy,
  },
  {
    pattern: 'sort dimension',
    topic: 'other',
    when: (_, { after }) => after?.kind === 'by',
    apply: (match, intent) => {
      applyGrouping(match, intent);
      addMarkers({ sort: match.sort }, intent);
    },
  },
  { pattern: 'name', topic: 'order', when: ({ name }) => name?.name, apply: sortBy },
  {
    pattern: 'chronologically',
    topic: 'order',
    apply: ({ chronologically }, { order }) => {
      order.push({ by: '#time', direction: chronologically?.name as Direction });
    },
  },
  {
    pattern: 'direction',
    topic: 'other',
    when: (_, { intent }) => !intent.direction,
    apply: ({ direction }, intent) => {
      intent.direction = direction;
    },
  },
  // A bare "order" is more likely a thing that was ordered.
  { pattern: 'sort', when: ({ sort }) => sort?.text.toLowerCase() !== 'order', apply: addMarkers },
];

function isRanking({ intent }: Context): boolean {
  const sorts = intent.marks.some(({ kind }) => kind === 'sort');
  return Boolean(intent.picked ?? intent.direction) || sorts;
}
