/** Each line of advice costs tokens only where the schema text shows its cause. */
const advice: [RegExp, string][] = [
  [
    /(text|\]) (padded|case varies)\b/,
    'Filter, join and group text that is padded with TRIM, and text whose case varies with LOWER.',
  ],
  [
    /[(, _](is_?)?(del(eted)?|removed|voided|archived)(_?(at|on|flag|time))?[`"]? (int|bool|bit|text|date|time)/i,
    'Exclude soft-deleted rows from every table that you read, unless they are asked for.',
  ],
  [
    /(price|total|amount|amt|cost|fee|cents|salary|revenue)[`"]? int\b/i,
    'An integer amount may be in cents: judge by its name and range, convert it, and name the unit in the alias.',
  ],
];

/** Explains the profile notation of `schema` to the model. */
export function createLegend(schema: string): string[] {
  const applicable = advice.filter(([pattern]) => pattern.test(schema)).map(([, line]) => line);
  return ['[Cached values or min..max]; … means more exist.', ...applicable];
}
