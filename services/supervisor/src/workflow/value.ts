import { hasNoData, isNumeric } from '@tallybus/answer/result-predicates';
import { TallybusError } from '@tallybus/contracts/errors';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { Fields, FieldValues } from '@tallybus/contracts/workflow/fields';
import { Decimal } from 'decimal.js';
import { asData } from '../results/as-data.ts';
import { preview } from '../results/preview.ts';

/** `absent` is an optional field that was not given, and `null` is the data's own NULL. */
export interface Value {
  type: 'absent' | 'null' | 'text' | 'number' | 'date' | 'boolean' | 'table';
  /** A number is kept as its digits, so that it is never rounded. */
  text: string;
}

/** What a step gives to later ones, by the parts of a reference that follow its id. */
export type Outputs = Record<string, (parts: string[]) => Value>;

export function toValue(plain: string | number | boolean | null): Value {
  if (plain === null) return { type: 'null', text: 'NULL' };
  if (typeof plain === 'number') return { type: 'number', text: new Decimal(plain).toFixed() };
  return { type: typeof plain === 'string' ? 'text' : 'boolean', text: String(plain) };
}

/** As JSON. A number that JSON would round stays a string. */
export function toPlainValue({ type, text }: Value): string | number | boolean | null | undefined {
  if (type === 'absent') return undefined;
  if (type === 'null') return null;
  if (type === 'boolean') return text === 'true';
  return type === 'number' && new Decimal(text).eq(Number(text)) ? Number(text) : text;
}

export function fieldOutputs(fields: Fields, values: FieldValues): Outputs {
  const outputs: Outputs = {};
  for (const [name, { type }] of Object.entries(fields)) {
    outputs[name] = (): Value =>
      Object.hasOwn(values, name)
        ? { type, text: String(values[name]) }
        : { type: 'absent', text: '' };
  }
  return outputs;
}

export function tableOutputs(result: ReportData): Outputs {
  const empty = hasNoData(result);
  return {
    empty: () => toValue(empty),
    truncated: () => toValue(result.truncated),
    first: (parts) => firstCell(result, parts.join('.')),
    table: () => ({ type: 'table', text: asData('result', preview(result)) }),
    rowCount() {
      if (!result.truncated) return toValue(empty ? 0 : result.rowCount);
      throw unusable('The result was truncated, so its rows cannot be counted.');
    },
  };
}

function firstCell({ columns, rows }: ReportData, name: string): Value {
  const [column, twin] = columns.filter((one) => one.name === name);
  if (!column || twin) {
    const names = columns.map((one) => one.name).join(', ');
    throw unusable(`The result needs exactly one column "${name}", and has: ${names}.`);
  }
  const cell = rows[0]?.[columns.indexOf(column)] ?? null;
  if (typeof cell !== 'string') return toValue(cell);
  if (isNumeric(column)) return { type: 'number', text: cell };
  return { type: column.type.startsWith('date') ? 'date' : 'text', text: cell };
}

const stringOrNumber = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

/** A part of a tool's JSON output. */
export function jsonPart(json: string, parts: string[]): Value {
  const [plain, digits] = [json, json.replace(stringOrNumber, quoteNumber)].map((text) =>
    parts.reduce(getPart, parseOutput(text)),
  );
  if (typeof plain === 'number') return { type: 'number', text: String(digits) };
  if (typeof plain === 'string' || typeof plain === 'boolean' || plain === null) {
    return toValue(plain);
  }
  throw unusable(`The tool's output has no single value at "${parts.join('.')}".`);
}

/** JSON.parse would round a long number, so its digits are read from a copy that quotes them. */
function quoteNumber(token: string): string {
  return token.startsWith('"') ? token : `"${token}"`;
}

function parseOutput(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw unusable("The tool's output is not JSON.");
  }
}

function getPart(whole: unknown, name: string): unknown {
  const has = typeof whole === 'object' && whole !== null && Object.hasOwn(whole, name);
  return has ? (whole as Record<string, unknown>)[name] : undefined;
}

export function unusable(message: string): TallybusError {
  return new TallybusError('invalid_request', message);
}
