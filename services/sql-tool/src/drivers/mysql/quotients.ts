import type { FieldPacket } from 'mysql2';

/** The maximum of `div_precision_increment`. Its default, 4, makes 1 / 30000 zero. */
export const quotientScale = 30;

/** A decimal with more fractional digits than this is taken for a quotient that does not terminate. */
const maxExactScale = 20;
const minScale = 4;

const roundingFormat = new Intl.NumberFormat('en', {
  useGrouping: false,
  maximumSignificantDigits: 15,
  maximumFractionDigits: minScale,
  roundingPriority: 'morePrecision',
});

/** Whether a result column is a decimal that a division or AVG in `sql` may have produced. */
export function isQuotient(field: FieldPacket, type: string, sql: string): boolean {
  if (type !== 'decimal' || field.decimals < quotientScale) return false;
  if (field.orgTable && field.schema) return false;
  const code = sql.replace(/(['"`])(?:\\.|(?!\1)[^\\])*\1/gs, '');
  return /\/|\bavg\s*\(/i.test(code);
}

/** Removes the padding of `quotientScale`: 2.5000, or 15 significant digits of 1 / 3. */
export function formatQuotient(text: string): string {
  const [integer, fraction = ''] = splitDecimal(text);
  const [shownInteger, shownFraction = ''] =
    fraction.length > maxExactScale
      ? roundingFormat.format(text as `${number}`).split('.')
      : [integer, fraction];
  return `${shownInteger}.${shownFraction.padEnd(minScale, '0')}`;
}

function splitDecimal(text: string): string[] {
  return text.replace(/(?<=\.\d*)0+$/, '').split('.');
}
