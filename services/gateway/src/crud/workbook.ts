import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import type { Resource, Values } from './resource.ts';

type Sheet = NonNullable<Resource['sheet']>;

/** Every field, under its own name. */
export function buildSheet(name: string, { shape }: z.ZodObject): Sheet {
  return { name, headings: Object.fromEntries(Object.keys(shape).map((field) => [field, field])) };
}

const maxCellLength = 32_767;

/** A string is written as a string, so that nothing a user typed becomes a formula. */
function toCellValue(value: unknown): string | number | boolean | null {
  if (value === null || typeof value === 'number' || typeof value === 'boolean') return value;
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > maxCellLength ? `${text.slice(0, maxCellLength - 1)}…` : text;
}

export async function sendWorkbook(
  reply: FastifyReply,
  { name, headings }: Sheet,
  records: Values[],
): Promise<FastifyReply> {
  const { default: excel } = await import('exceljs');
  const workbook = new excel.Workbook();
  const sheet = workbook.addWorksheet(name);
  sheet.columns = Object.values(headings).map((header) => ({ header, width: 22 }));
  const fields = Object.keys(headings);
  sheet.addRows(records.map((record) => fields.map((field) => toCellValue(record[field] ?? null))));

  const file = encodeURIComponent(`${crypto.randomUUID().replaceAll('-', '')}_${name}.xlsx`);
  return reply
    .type('application/vnd.openxmlformats-officedocument.spreadsheetml.sheet')
    .header('content-disposition', `attachment; filename=${file}; filename*=utf-8''${file}`)
    .header('download-filename', file)
    .send(await workbook.xlsx.writeBuffer());
}
