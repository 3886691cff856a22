import { getUrlTimezone, type SourceAddress } from '@tallybus/contracts/source-url';
import type { Inspection } from './inspect.ts';
import { haveSameOffsets } from './timezone-offsets.ts';

export interface TimezoneCheck {
  /** The time zone in which queries run. */
  timezone: string;
  /** The URL's `serverTimezone`, else the server's own time zone. */
  serverTimezone: string;
  timezoneMismatch: boolean;
}

/** Compares the time zone in which a source's queries run with the one that it has when unset. */
export async function checkTimezone({
  address,
  server: { timezone },
  readServerTimezone,
}: Inspection): Promise<TimezoneCheck> {
  const serverTimezone = tryGetUrlTimezone(address) ?? (await readServerTimezone());
  return { timezone, serverTimezone, timezoneMismatch: !haveSameOffsets(timezone, serverTimezone) };
}

/** A source with its own `timezone` works even if its URL names an invalid one. */
function tryGetUrlTimezone(address: SourceAddress): string | undefined {
  try {
    return getUrlTimezone(address);
  } catch {
    return undefined;
  }
}
