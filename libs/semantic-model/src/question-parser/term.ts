import type { DateRange } from '../calendar.ts';

/** The term kinds of filler words and connectives. */
const stopWordKinds = [
  'filler',
  'pointer',
  'preposition',
  'pause',
  'comma',
  'and',
  'or',
  'with',
  'by',
] as const;

export type TermKind =
  | (typeof stopWordKinds)[number]
  | 'metric'
  | 'dimension'
  | 'value'
  | 'period'
  | 'number'
  | 'report'
  | 'unit'
  | 'qualifier'
  | 'aggregate'
  | 'all'
  | 'list'
  | 'trend'
  | 'separately'
  | 'which'
  | 'top'
  | 'most'
  | 'classifier'
  | 'comparator'
  | 'sort'
  | 'direction'
  | 'name'
  | 'chronologically'
  | 'versus'
  | 'compare'
  | 'comparison'
  | 'growth'
  | 'chart'
  | 'style'
  | 'share'
  | 'instead'
  | 'also'
  | 'unknown';

/** One interpretation of a phrase. */
export interface Meaning {
  kind: TermKind;
  /** Which one of its kind: a field's name, a chart type, a direction. */
  name?: string;
  /** A dimension's stored value, or a number. */
  value?: string | number;
  span?: Partial<DateRange>;
  /** The metrics of which a unit or a qualifier is true. */
  metrics?: string[];
  plural?: boolean;
}

export interface Term extends Meaning {
  /** As the user wrote it. */
  text: string;
  afterPreposition?: boolean;
}

export function isStopWord({ kind }: Meaning): boolean {
  return (stopWordKinds as readonly string[]).includes(kind);
}
