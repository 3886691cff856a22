import { TallybusError } from '@tallybus/contracts/errors';
import type { Block } from './block.ts';
import { type Chunk, type Chunking, chunkBlocks } from './chunk-blocks.ts';
import { unreadable } from './unreadable.ts';

export interface DocumentFile {
  /** The file's suffix, in lower case. */
  type: string;
  file: Buffer;
  chunking: Chunking;
}

export async function readDocument(document: DocumentFile): Promise<Chunk[]> {
  const blocks = await readBlocks(document).catch((error: unknown) => {
    throw error instanceof TallybusError ? error : libraryRefusal(document.type, error);
  });
  const chunks = chunkBlocks(blocks, document.chunking);
  if (chunks.length > 0) return chunks;
  throw unreadable('The file has no extractable text. If it is a scan, run OCR on it first.');
}

async function readBlocks({ type, file, chunking }: DocumentFile): Promise<Block[]> {
  switch (type) {
    case 'pdf':
      return (await import('./pdf.ts')).readPdf(file);
    case 'docx':
      return (await import('./docx.ts')).readDocx(file);
    case 'xlsx':
    case 'xlsm':
      return (await import('./xlsx.ts')).readXlsx(file);
    case 'doc':
    case 'xls':
      throw unreadable(`The old .${type} format cannot be read. Save the file as .${type}x.`);
  }
  const text = (await import('@tallybus/runtime/decode-text')).decodeText(file);
  if (text === undefined)
    throw unreadable(
      'The file is not text: it has control characters, or begins with the signature of a binary format, such as "BM" or "MZ". Use PDF, DOCX, XLSX, CSV, Markdown, HTML or plain text. If it is text, save it as UTF-8 with a byte order mark.',
    );
  switch (type) {
    case 'csv':
    case 'tsv':
      return (await import('./csv.ts')).readCsv(text);
    case 'html':
    case 'htm':
    case 'xhtml':
      return (await import('./html.ts')).readHtml(text);
    case 'md':
    case 'markdown':
      return (await import('./markdown.ts')).readMarkdown(text, chunking.separator);
    default:
      return [{ kind: 'prose', text }];
  }
}

function libraryRefusal(type: string, error: unknown): TallybusError {
  if (error instanceof Error && error.name === 'PasswordException') {
    return unreadable('The file is protected by a password. Save a copy without one.');
  }
  if (error instanceof RangeError) return unreadable('The file is too large or nested too deeply.');
  const reason = `The file is not a readable .${type} file: it is damaged, protected by a password, or in another format.`;
  return unreadable(reason, error);
}
