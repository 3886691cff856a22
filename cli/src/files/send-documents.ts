import type { TallybusClient } from '@tallybus/client/client';
import { ClientError } from '@tallybus/client/client-error';
import type { Applied } from '@tallybus/contracts/documents';
import { formatIssue, type ValidationIssue } from '@tallybus/contracts/errors';
import type { PlacedDocument } from './parse-documents.ts';

/** Applies the documents. A refusal names the file and line of each problem. */
export async function sendDocuments(
  client: TallybusClient,
  placed: PlacedDocument[],
  dryRun = false,
): Promise<Applied> {
  const documents = placed.map(({ document }) => document);
  try {
    return await client.call('POST', '/agent/config/apply', { documents, dryRun });
  } catch (error) {
    if (error instanceof ClientError) {
      error.message =
        error.issues?.map((issue) => locateIssue(issue, placed)).join('\n') ??
        withPlaces(error.message, placed);
    }
    throw error;
  }
}

function locateIssue(issue: ValidationIssue, placed: PlacedDocument[]): string {
  const [root, index, ...path] = issue.path;
  const document = root === 'documents' ? placed[Number(index)] : undefined;
  if (!document) return formatIssue(issue);
  const unknownKeys = issue.code === 'unrecognized_keys' ? (issue.values.keys as string[]) : [];
  const location = document.placeOf([...path, ...unknownKeys.slice(0, 1)].join('.'));
  return [location, path.join('.'), issue.message].filter(Boolean).join(': ');
}

function withPlaces(message: string, placed: PlacedDocument[]): string {
  const problem = /^documents\.(\d+)(?:\.([^:\n]+))?: (.*)$/gm;
  return message.replace(problem, (_, index: string, path: string | undefined, text: string) => {
    const [, stray] = /^Unrecognized keys?: "(.+?)"/.exec(text) ?? [];
    const place = placed[Number(index)]?.placeOf([path, stray].filter(Boolean).join('.'));
    return [place, path, text].filter(Boolean).join(': ');
  });
}
