import { writeFile } from 'node:fs/promises';
import type { ConfigDocument } from '@tallybus/contracts/documents';
import { writeDocuments } from '../files/write-documents.ts';
import { withClient } from '../stack/with-client.ts';

export async function exportFile(
  file: string | undefined,
  { url }: { url?: string },
): Promise<void> {
  const documents = await withClient('export', url, (client) =>
    client.call<ConfigDocument[]>('GET', '/agent/config/export'),
  );
  const text = writeDocuments(documents);
  if (file) await writeFile(file, text);
  else process.stdout.write(text);
}
