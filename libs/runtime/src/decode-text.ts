import iconv from 'iconv-lite';
import { chardet } from 'jschardet';

/** For formats that require Unicode, where a guessed code page would corrupt names and values. */
export const unicodeEncodings = ['utf-16-le', 'utf-16-be', 'utf-32', 'utf-8'];

/** What editors and spreadsheets save today. Each additional encoding adds false detections. */
const commonEncodings = [
  ...unicodeEncodings,
  ...['gb18030', 'big5hkscs', 'cp932', 'cp949', 'cp1250', 'cp1251', 'cp1252'],
];

/**
 * Returns undefined if `bytes` is binary data. The last of `includeEncodings` is the default, and
 * bytes that are invalid in it become U+FFFD.
 */
export function decodeText(
  bytes: Uint8Array,
  includeEncodings = commonEncodings,
): string | undefined {
  const options = {
    includeEncodings,
    noMatchEncoding: includeEncodings.at(-1),
    maxBytes: bytes.length || 1,
    compatNames: false,
  };
  const { encoding } = chardet.detect(bytes, options);
  return encoding ? iconv.decode(bytes, encoding) : undefined;
}
