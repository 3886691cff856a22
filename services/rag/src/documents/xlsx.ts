import ExcelJS, { type Cell, type CellValue, type Worksheet } from 'exceljs';
import { format } from 'numfmt';
import type { Block } from './block.ts';
import { tableBlocks } from './table.ts';
import { cellsAlone } from './xlsx-archive.ts';

// exceljs expands a validation of whole columns cell by cell, and fails on links to missing parts.
const ignoreNodes = `dataValidations conditionalFormatting hyperlinks drawing picture
  tableParts extLst`.split(/\s+/);
const elapsedTime = /\[(h+|m+|s+)\]/i;
/** The number format that hides a cell of any type. */
const blankFormat = ';;;';

export async function readXlsx(file: Buffer): Promise<Block[]> {
  const workbook = await new ExcelJS.Workbook().xlsx.load(await cellsAlone(file), { ignoreNodes });
  const sheets = workbook.worksheets.filter(({ state }) => !/hidden/i.test(state));
  return sheets.flatMap((sheet): Block[] => {
    const rows = tableBlocks(getCells(sheet));
    if (rows.length === 0 || /^(sheet|工作表) ?\d+$/i.test(sheet.name)) return rows;
    return [{ kind: 'heading', level: 1, text: sheet.name }, ...rows];
  });
}

function getCells(sheet: Worksheet): string[][] {
  const rows: string[][] = [];
  sheet.eachRow((row) => {
    if (row.hidden) return;
    const texts: string[] = [];
    let previousMaster: Cell | undefined;
    row.eachCell(({ master }, column) => {
      const { hidden, width } = sheet.getColumn(column);
      if (hidden || width === 0) return;
      // A merged cell is repeated down its rows, but shown only in its first visible column.
      if (master !== previousMaster) texts[column] = shown(getResult(master), master);
      previousMaster = master;
    });
    rows.push(texts);
  });
  return rows;
}

/** A formula's `value` leaves out a result of 0 or false. */
function getResult(cell: Cell): CellValue {
  return cell.type === ExcelJS.ValueType.Formula ? cell.result : cell.value;
}

/** As the sheet shows it, but for dates, whose look depends on the computer that opens it. */
function shown(value: CellValue, cell: Cell): string {
  if (value === null || value === undefined || cell.numFmt === blankFormat) return '';
  if (typeof value === 'number') {
    const isGeneral = !cell.numFmt || /^(general|@)$/i.test(cell.numFmt);
    if (isGeneral) return String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
    return format(cell.numFmt, value, { throws: false, invalid: String(value) });
  }
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value === 'string') return value;
  if (value instanceof Date) {
    const days = getDays(value, cell);
    return elapsedTime.test(cell.numFmt) ? shown(days, cell) : shownDate(value, days);
  }
  if ('richText' in value) return value.richText.map(({ text }) => text).join('');
  return 'error' in value ? value.error : '';
}

/** The number that the sheet holds, which exceljs has taken for a date. */
function getDays(date: Date, { workbook }: Cell): number {
  const dayZero = workbook.properties.date1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  return (date.getTime() - dayZero) / 86_400_000;
}

function shownDate(date: Date, days: number): string {
  if (Number.isNaN(date.getTime())) return '';
  const toSecond = new Date(Math.round(date.getTime() / 1000) * 1000);
  const [day = '', time = ''] = toSecond.toISOString().split(/[T.]/);
  // A time of day alone is stored as a moment of day zero.
  if (Math.floor(days) === 0) return time;
  return time === '00:00:00' ? day : `${day} ${time}`;
}
