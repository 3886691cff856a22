import { quoteIdentifier } from '../dialects/quoting.ts';
import { createExcerpt, createRefusal } from '../parser/refusal.ts';
import type { CheckedQuery, Expression, Operation, QueryAnalysis } from '../parser/syntax.ts';
import { append, render, replace, type Token, type TokenRange } from '../parser/tokens.ts';

/** SQL that moves a time between the session's fixed offset and a zone with daylight saving. */
export interface ZoneShifts {
  /** The zone's clock time at a number of seconds since 1970. */
  fromSeconds(seconds: string): string;
  /** The zone's clock time of a TIMESTAMP column. */
  fromSession(column: string): string;
  /** The session's clock time at a clock time of the zone. */
  toSession(time: string): string;
}

/** What a MySQL or MariaDB server without zone tables needs from the guard. */
export interface MissingZones {
  /** Absent if one offset is right all year. */
  shifts?: ZoneShifts | undefined;
}

/** Each rewrite repeats its argument, so nested ones multiply the text. */
const maxAddedCharacters = 500_000;
const maxNameLength = 64;
const zoneName = /^['"](?![+-]|system['"])/i;

/** A server without time zone tables returns NULL for a zone name, which a condition would hide. */
export function refuseZoneNames(analysis: QueryAnalysis): void {
  const zones = analysis.zoneCalls.flatMap((call) =>
    call.name === 'convert_tz' ? call.operands.slice(1) : [],
  );
  for (const zone of zones) {
    if (zone.kind !== 'literal' || !zoneName.test(zone.text)) continue;
    throw createRefusal(
      `This server has no zone tables, so CONVERT_TZ cannot use ${createExcerpt(zone.text)}. ` +
        "Use an offset such as '+08:00'. TIMESTAMP columns and NOW() are in the source's zone already.",
    );
  }
}

/**
 * FROM_UNIXTIME and UNIX_TIMESTAMP would use today's offset for every date. Plan before any other
 * rewrite, since an output is named by its text; apply after them all, since arguments are copied.
 */
export function planEpochShifts(query: CheckedQuery, shifts: ZoneShifts): () => void {
  const { tokens, analysis } = query;
  const calls = getEpochCalls(query);
  const named = analysis.unnamedExpressions
    .filter((output) => calls.some((call) => contains(output, call)))
    .map((output) => ({ output, name: render(tokens, output).slice(0, maxNameLength).trim() }));
  return () => {
    for (const { output, name } of named) {
      append(tokens, output, ` AS ${quoteIdentifier(name, 'mysql')}`);
    }
    shiftCalls(calls, tokens, shifts);
  };
}

function shiftCalls(calls: Operation[], tokens: Token[], shifts: ZoneShifts): void {
  let added = 0;
  // A call is found when it ends, so inner ones come first.
  for (const call of calls) {
    const [value = '', format] = call.operands.map((operand) => render(tokens, operand));
    const text = shifted(call.name, value, format, shifts);
    added += text.length;
    if (added > maxAddedCharacters) {
      throw createRefusal(
        'Call FROM_UNIXTIME and UNIX_TIMESTAMP less often, for example once in a CTE.',
      );
    }
    // The closing parenthesis stays, since an alias may have been appended to it.
    replace(tokens, { start: call.start, end: call.end - 1 }, text.slice(0, -1));
  }
}

function shifted(
  name: string,
  value: string,
  format: string | undefined,
  shifts: ZoneShifts,
): string {
  if (name === 'unix_timestamp') return `UNIX_TIMESTAMP(${shifts.toSession(value)})`;
  const time = shifts.fromSeconds(value);
  return format === undefined ? time : `DATE_FORMAT(${time}, ${format})`;
}

/** A call with any other number of arguments needs no shift, or is rejected by the server. */
function getEpochCalls({ analysis }: CheckedQuery): Operation[] {
  const maxArguments: Record<string, number> = { from_unixtime: 2, unix_timestamp: 1 };
  return analysis.zoneCalls.filter(
    ({ name, operands: { length } }) => length > 0 && length <= (maxArguments[name] ?? 0),
  );
}

function contains(outer: TokenRange, inner: Expression): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
