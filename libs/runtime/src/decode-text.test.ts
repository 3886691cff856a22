import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { decodeText, unicodeEncodings } from './decode-text.ts';

test.each(['utf8', 'utf16le', 'utf16be', 'utf32le', 'utf32be'])(
  'decodes %s with a byte order mark',
  (encoding) => {
    const bytes = iconv.encode('name: 销售', encoding, { addBOM: true });
    expect(decodeText(bytes)).toBe('name: 销售');
    expect(decodeText(bytes, unicodeEncodings)).toBe('name: 销售');
  },
);

test('unicodeEncodings never selects a code page', () => {
  const bytes = iconv.encode('name: Zürich', 'cp1252');
  expect(decodeText(bytes)).toBe('name: Zürich');
  expect(decodeText(bytes, unicodeEncodings)).toBe('name: Z\uFFFDrich');
});
