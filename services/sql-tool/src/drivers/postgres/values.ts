import type { Cell, Column } from '@tallybus/contracts/report-data';
import pg, { type FieldDef } from 'pg';

const { builtins } = pg.types;

const asText = (text: string): Cell => text;
/** JSON has no NaN or Infinity, so those stay as the server spells them. */
const asNumber = (text: string): Cell => (Number.isFinite(Number(text)) ? Number(text) : text);

const readings = new Map<number, [Column['type'], (text: string) => Cell]>([
  [builtins.BOOL, ['boolean', (text) => text === 't']],
  [builtins.INT2, ['integer', asNumber]],
  [builtins.INT4, ['integer', asNumber]],
  [builtins.INT8, ['integer', asText]],
  [builtins.NUMERIC, ['decimal', asText]],
  [builtins.FLOAT4, ['float', asNumber]],
  [builtins.FLOAT8, ['float', asNumber]],
  [builtins.DATE, ['date', asText]],
  [builtins.TIMESTAMP, ['datetime', asText]],
  [builtins.TIMESTAMPTZ, ['datetime', asText]],
  [builtins.TIME, ['time', asText]],
  [builtins.TIMETZ, ['time', asText]],
  [builtins.JSON, ['json', asText]],
  [builtins.JSONB, ['json', asText]],
  [builtins.BYTEA, ['binary', (text) => `0x${text.slice(2).toUpperCase()}`]],
]);

export function getValueParser({ dataTypeID }: FieldDef): (text: string) => Cell {
  return readings.get(dataTypeID)?.[1] ?? asText;
}

export function getColumnType({ dataTypeID }: FieldDef): Column['type'] {
  return readings.get(dataTypeID)?.[0] ?? 'text';
}
