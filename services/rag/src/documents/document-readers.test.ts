import { expect, onTestFinished, test } from 'vitest';
import { DocumentReaders } from './document-readers.ts';
import { getDocx, getPdf } from './test-files.ts';

function start(limits) {
  const readers = new DocumentReaders({ megabytes: 1024, seconds: 50, ...limits });
  onTestFinished(() => readers.stop());
  const chunking = { size: 1000, overlap: 0 };
  return (type, file) => readers.read({ type, file, chunking }, new AbortController().signal);
}

test('a highly compressed file meets the memory limit, and the next file is read', async () => {
  const read = start({ megabytes: 200 });
  const compressed = await getDocx('<w:p/>'.repeat(2_000_000));
  expect(compressed.length).toBeLessThan(50_000);
  await expect(read('docx', compressed)).rejects.toThrow(/more than 200 MB of memory/);
  expect(await read('pdf', getPdf(['Still here.']))).toMatchObject([{ content: 'Still here.' }]);
});

test('a file that takes too long is given up', async () => {
  const read = start({ seconds: 0.001 });
  await expect(read('txt', Buffer.from('Words.'))).rejects.toThrow(/more than 0.001 seconds/);
});
