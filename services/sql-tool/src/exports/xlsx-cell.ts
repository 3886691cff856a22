import { isNumeric } from '@tallybus/answer/result-predicates';
import type { Cell, Column } from '@tallybus/contracts/report-data';

/** Excel keeps this many digits of a number, and turns the rest into zeros. */
const exactDigits = 15;
const maxTextLength = 32_767;
const cutMark = '… [cut]';
const dayMs = 86_400_000;
const dayZero = Date.UTC(1899, 11, 30);

/** A cell's style is an index into this array: 0 to 15 decimals, then a date, then a date with a time. */
export const numberFormats = [
  ...Array.from({ length: exactDigits + 1 }, (_, scale) => (0).toFixed(scale)),
  'yyyy\\-mm\\-dd',
  'yyyy\\-mm\\-dd\\ hh:mm:ss',
];
const dateStyle = exactDigits + 2;

/** A number or a date wherever Excel can hold it exactly, and text otherwise. Never a formula. */
export function renderCellXml(cell: Cell, column: Column | undefined): string {
  if (cell === null) return '<c/>';
  if (typeof cell === 'boolean') return `<c t="b"><v>${Number(cell)}</v></c>`;
  if (typeof cell === 'number') return `<c><v>${cell}</v></c>`;
  if (column && isNumeric(column)) return renderNumberXml(cell) ?? renderTextXml(cell);
  if (column?.type === 'date' || column?.type === 'datetime')
    return renderDateXml(cell) ?? renderTextXml(cell);
  return renderTextXml(cell);
}

function renderNumberXml(text: string): string | undefined {
  const [, whole, fraction = ''] = /^-?(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (whole === undefined || fraction.length > exactDigits) return undefined;
  const digits = (whole + fraction.replace(/0+$/, '')).replace(/^0+/, '');
  return digits.length > exactDigits ? undefined : renderValueXml(text, fraction.length + 1);
}

function renderDateXml(text: string): string | undefined {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d))?$/.exec(text) ?? [];
  const serial = (Date.parse(`${day}T${time ?? '00:00:00'}Z`) - dayZero) / dayMs;
  // Excel's calendar is wrong before March 1900.
  return serial > 60 ? renderValueXml(serial, time ? dateStyle + 1 : dateStyle) : undefined;
}

function renderValueXml(value: string | number, style: number): string {
  return `<c s="${style}"><v>${value}</v></c>`;
}

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
/** What XML cannot hold, and an underscore that Excel would take for the start of an escape. */
const special = /[&<>\uFFFE\uFFFF]|(?![\t\n])\p{Cc}|_(?=x[\dA-Fa-f]{4}_)/gu;

function renderTextXml(text: string): string {
  const fitting =
    text.length > maxTextLength ? text.slice(0, maxTextLength - cutMark.length) + cutMark : text;
  const escaped = fitting.replace(
    special,
    (sign) =>
      entities[sign] ?? `_x${sign.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );
  return `<c t="inlineStr"><is><t xml:space="preserve">${escaped}</t></is></c>`;
}
