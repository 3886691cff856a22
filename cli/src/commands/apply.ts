import type { Outcome } from '@tallybus/contracts/documents';
import { readDocuments } from '../files/read-documents.ts';
import { sendDocuments } from '../files/send-documents.ts';
import { withClient } from '../stack/with-client.ts';
import { printable } from '../terminal/printable.ts';

export async function apply(
  paths: string[],
  { dryRun, url }: { dryRun?: boolean; url?: string },
): Promise<void> {
  const documents = readDocuments(paths, process.env);
  const { outcomes, warnings } = await withClient('apply', url, (client) =>
    sendDocuments(client, documents, dryRun),
  );
  for (const outcome of outcomes) console.log(printable(describe(outcome)));
  for (const warning of warnings) console.error(`Warning: ${printable(warning)}`);
  if (dryRun) console.log('This was a dry run: nothing was stored.');
}

function describe({ action, kind, name, fields }: Outcome): string {
  return `${action.padEnd(9)} ${kind} "${name}"${fields.length > 0 ? `: ${fields.join(', ')}` : ''}`;
}
