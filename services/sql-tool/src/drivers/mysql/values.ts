import type { Cell, Column } from '@tallybus/contracts/report-data';
import { quoteIdentifier } from '@tallybus/sql/dialects/quoting';
import mysql, { type FieldPacket } from 'mysql2';
import { geometryText } from './geometry.ts';

/** How one column's values are read from the bytes that the server sent. */
export interface ColumnDecoder {
  type: Column['type'];
  read(bytes: Buffer): Cell;
}

const { Types } = mysql;
const binaryCharacterSet = 63;

const asText = (type: Column['type']): ColumnDecoder => ({
  type,
  read: (bytes) => bytes.toString(),
});
const asNumber = (type: Column['type']): ColumnDecoder => ({
  type,
  read: (bytes) => Number(bytes.toString()),
});

const text = asText('text');
const json = asText('json');
const binary: ColumnDecoder = {
  type: 'binary',
  read: (bytes) => `0x${bytes.toString('hex').toUpperCase()}`,
};

const readings = new Map<number | undefined, ColumnDecoder>([
  [Types.TINY, asNumber('integer')],
  [Types.SHORT, asNumber('integer')],
  [Types.INT24, asNumber('integer')],
  [Types.LONG, asNumber('integer')],
  [Types.YEAR, asNumber('integer')],
  [Types.LONGLONG, asText('integer')],
  [Types.DECIMAL, asText('decimal')],
  [Types.NEWDECIMAL, asText('decimal')],
  [Types.FLOAT, asNumber('float')],
  [Types.DOUBLE, asNumber('float')],
  [Types.DATE, asText('date')],
  [Types.NEWDATE, asText('date')],
  [Types.DATETIME, asText('datetime')],
  [Types.TIMESTAMP, asText('datetime')],
  [Types.TIME, asText('time')],
  // The bytes 0 and 1 end in the same bit as the digits '0' and '1'.
  [Types.BIT, { type: 'integer', read: (bytes) => (bytes.at(-1) ?? 0) & 1 }],
  [Types.JSON, json],
  [Types.NULL, text],
  [Types.GEOMETRY, { type: 'text', read: geometryText }],
]);

export function getColumnDecoder(field: FieldPacket): ColumnDecoder {
  if (field.extendedFormat === 'json') return json;
  const isBinary = field.characterSet === binaryCharacterSet;
  return readings.get(field.columnType) ?? (isBinary ? binary : text);
}

/**
 * Inside an expression the server sends a BIT as bytes or as digits, and does not say which. So a
 * query is given the number instead. A single bit needs no such help, and keeps its indexes.
 */
export function castBitsToNumber({
  name,
  type,
}: {
  name: string;
  type: string;
}): string | undefined {
  const isWide = type.startsWith('bit(') && type !== 'bit(1)';
  return isWide ? `(${quoteIdentifier(name, 'mysql')} + 0)` : undefined;
}
