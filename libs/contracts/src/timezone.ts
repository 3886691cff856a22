/**
 * An IANA name or an offset such as `+05:30`, or undefined if `text` is neither. JDBC's spellings of
 * an offset, such as `GMT+8`, are accepted.
 */
export function parseTimezone(text: string): string | undefined {
  // An unescaped plus sign in a URL is decoded as a space.
  const [, sign, hours, minutes = '00'] =
    /^(?:GMT|UTC)?([-+ ])(\d\d?)(?::?(\d\d))?$/i.exec(text) ?? [];
  const timeZone = hours ? `${sign === '-' ? '-' : '+'}${hours.padStart(2, '0')}:${minutes}` : text;
  if (Number(hours) > 14) return undefined;
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return timeZone;
  } catch {
    return undefined;
  }
}
