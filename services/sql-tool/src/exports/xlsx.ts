import { Readable } from 'node:stream';
import { ZipFile } from 'yazl';
import type { Sheet } from './sheet.ts';
import { numberFormats, renderCellXml } from './xlsx-cell.ts';

const schemas = 'http://schemas.openxmlformats.org';
const main = `${schemas}/spreadsheetml/2006/main`;
const relations = `${schemas}/officeDocument/2006/relationships`;
const mediaType = 'application/vnd.openxmlformats-officedocument.spreadsheetml';
const declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const firstCustomFormat = 164;

const fixedParts = {
  '[Content_Types].xml': `<Types xmlns="${schemas}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="${mediaType}.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${mediaType}.worksheet+xml"/>
<Override PartName="/xl/styles.xml" ContentType="${mediaType}.styles+xml"/></Types>`,
  '_rels/.rels': `<Relationships xmlns="${schemas}/package/2006/relationships">
<Relationship Id="rId1" Type="${relations}/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
  'xl/workbook.xml': `<workbook xmlns="${main}" xmlns:r="${relations}">
<sheets><sheet name="Result" sheetId="1" r:id="rId1"/></sheets></workbook>`,
  'xl/_rels/workbook.xml.rels': `<Relationships xmlns="${schemas}/package/2006/relationships">
<Relationship Id="rId1" Type="${relations}/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="${relations}/styles" Target="styles.xml"/></Relationships>`,
  'xl/styles.xml': `<styleSheet xmlns="${main}">
<numFmts>${eachFormat((id, code) => `<numFmt numFmtId="${id}" formatCode="${code}"/>`)}</numFmts>
<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf numFmtId="0"/>${eachFormat((id) => `<xf numFmtId="${id}" applyNumberFormat="1"/>`)}</cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
};

function eachFormat(write: (id: number, code: string) => string): string {
  return numberFormats.map((code, index) => write(firstCustomFormat + index, code)).join('');
}

/** Written here, because spreadsheet libraries buffer without limit when the reader is slow. */
export function createXlsxFile(sheet: Sheet): Readable {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  for (const [path, xml] of Object.entries(fixedParts)) {
    zip.addBuffer(Buffer.from(declaration + xml), path);
  }
  const rows = Readable.from(generateSheetXml(sheet), { objectMode: false });
  rows.on('error', (error) => output.destroy(error));
  output.on('close', () => rows.destroy());
  zip.addReadStream(rows, 'xl/worksheets/sheet1.xml', { compressionLevel: 2 });
  zip.end();
  return output;
}

async function* generateSheetXml({ columns, batches }: Sheet): AsyncGenerator<string> {
  const letters = columns.map((_, index) => getColumnLetters(index));
  let count = 0;
  const row = (cells: string[]): string => {
    count += 1;
    const placed = cells.map((xml, index) => `<c r="${letters[index]}${count}"${xml.slice(2)}`);
    return `<row r="${count}">${placed.join('')}</row>`;
  };
  const header = row(columns.map(({ name }) => renderCellXml(name, undefined)));
  // Excel shows #### for a date or a number that is wider than its column.
  const widths = `<col min="1" max="${columns.length}" width="21" customWidth="1"/>`;
  yield `${declaration}<worksheet xmlns="${main}"><cols>${widths}</cols><sheetData>${header}`;
  for await (const rows of batches) {
    yield rows
      .map((cells) => row(cells.map((cell, index) => renderCellXml(cell, columns[index]))))
      .join('');
  }
  yield '</sheetData></worksheet>';
}

function getColumnLetters(index: number): string {
  const last = String.fromCharCode(65 + (index % 26));
  return index < 26 ? last : getColumnLetters(Math.floor(index / 26) - 1) + last;
}
