import { FixedOffsetZone } from 'luxon';

const hourMs = 3_600_000;
/** MySQL's TIMESTAMP ends here. */
const lastInstant = Date.UTC(2038, 0, 19);

/** Instants at which two time zones are compared: twice a month, from 2037 back to 1970. */
export const sampleInstants: number[] = Array.from({ length: 68 * 24 }, (_, index) =>
  Date.UTC(2037, 11 - Math.floor(index / 2), index % 2 === 0 ? 20 : 5, 12),
);

function toZonedTime(timezone: string, instant: number): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(instant).toZonedDateTimeISO(timezone);
}

export function getOffsetMinutes(timezone: string, instant: number): number {
  return Math.trunc(toZonedTime(timezone, instant).offsetNanoseconds / 60e9);
}

export function formatOffset(minutes: number): string {
  return FixedOffsetZone.instance(minutes).formatOffset(0, 'short');
}

/** The instants from 1970 to 2038 at which the time zone's offset changes. */
export function listTransitions(timezone: string): number[] {
  const transitions: number[] = [];
  let next = toZonedTime(timezone, 0).getTimeZoneTransition('next');
  while (next && next.epochMilliseconds < lastInstant) {
    transitions.push(next.epochMilliseconds);
    next = next.getTimeZoneTransition('next');
  }
  return transitions;
}

/** An abbreviation such as CST is ambiguous, and servers disagree on the sign in GMT+8. */
function isIanaName(name: string): boolean {
  if (name !== 'UTC' && !/^[a-z]+\//i.test(name)) return false;
  try {
    toZonedTime(name, 0);
    return true;
  } catch {
    return false;
  }
}

/** Where several time zones have had the same offsets since 1970, these names are chosen. */
const preferredNames = `Europe/London Europe/Berlin Europe/Paris Europe/Rome Europe/Zurich
  Europe/Brussels Europe/Prague Europe/Helsinki America/New_York America/Toronto America/Denver
  Asia/Singapore`.split(/\s+/);
const namesByOffsets = new Map<string, string>();

/**
 * The IANA name or fixed offset for a server's time zone setting. A setting such as SYSTEM names
 * none, so it is identified by `readOffsets`: its offsets in minutes at `sampleInstants`.
 */
export async function identifyTimezone(
  setting: string,
  readOffsets: () => Promise<number[]>,
): Promise<string> {
  if (setting === 'Etc/UTC') return 'UTC';
  if (isIanaName(setting)) return setting;
  const offsets = await readOffsets();
  const [first = 0] = offsets;
  if (offsets.every((offset) => offset === first)) return first === 0 ? 'UTC' : formatOffset(first);
  return namesByOffsets.getOrInsertComputed(offsets.join(), () => findClosestTimezone(offsets));
}

/** The server's time zone data may be of another release than Node's, so a match may be inexact. */
function findClosestTimezone(offsets: number[]): string {
  let closest = { name: 'UTC', mismatchCount: Number.POSITIVE_INFINITY };
  for (const name of [...preferredNames, ...Intl.supportedValuesOf('timeZone')]) {
    let mismatchCount = 0;
    for (const [index, instant] of sampleInstants.entries()) {
      if (getOffsetMinutes(name, instant) !== offsets[index]) mismatchCount += 1;
      if (mismatchCount >= closest.mismatchCount) break;
    }
    if (mismatchCount < closest.mismatchCount) closest = { name, mismatchCount };
  }
  return closest.name;
}

/** Whether two time zones have the same offset on every day from a year ago to a year from now. */
export function haveSameOffsets(first: string, second: string): boolean {
  const now = Date.now();
  return Array.from({ length: 731 }, (_, day) => now + (day - 365) * 24 * hourMs).every(
    (instant) => getOffsetMinutes(first, instant) === getOffsetMinutes(second, instant),
  );
}
