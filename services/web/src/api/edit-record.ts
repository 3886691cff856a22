import { defineTexts } from '../texts/define-texts.ts';
import { client, isError } from './client.ts';
import { refresh } from './query-client.ts';

export interface Revisioned {
  id: string;
  revision: number;
}

type Values = Record<string, unknown>;

const texts = defineTexts({
  en: { conflict: 'This was changed elsewhere after you opened it, so your change was not saved.' },
  zh: { conflict: '你打开之后，此内容已在别处被修改，因此你的修改未保存。' },
});

/** The API refused an edit because the record has a newer revision. */
export class EditConflictError extends Error {
  readonly latest: Revisioned & Values;
  /** The edited fields that have a different value in `latest`. */
  readonly fields: string[];

  constructor(latest: Revisioned & Values, fields: string[]) {
    super(texts.current().conflict);
    this.latest = latest;
    this.fields = fields;
  }
}

export function fetchRecord(path: string, id: string): Promise<Revisioned & Values> {
  return client.call('GET', `${path}/${encodeURIComponent(id)}`);
}

/**
 * Sends a PUT with a `revision`. `original` is the record as the user saw it. Newer revisions are
 * accepted only if they left every field of `changes` as it was.
 */
export async function editRecord(
  path: string,
  original: Revisioned,
  changes: Values,
): Promise<Response> {
  const { id } = original;
  const edited = Object.keys(changes).filter((field) => field !== 'id' && field !== 'clear');
  const listConflicts = (latest: Values): string[] =>
    edited.filter(
      (field) => JSON.stringify(latest[field]) !== JSON.stringify(Reflect.get(original, field)),
    );
  // A user who may edit the record but not read it sends the original revision.
  const current = await fetchRecord(path, id).catch(() => undefined);
  // A secret cannot be compared, and must not be saved for an address that the user has not seen.
  const canMerge =
    current && edited.every((field) => field in current) && listConflicts(current).length === 0;
  const { revision } = canMerge ? current : original;
  try {
    return await client.request('PUT', path, { ...changes, id, revision });
  } catch (error) {
    if (!isError(error, 'conflict')) throw error;
    const latest = await fetchRecord(path, id).catch(() => Promise.reject(error));
    // A duplicate name is a `conflict` too.
    if (latest.revision === revision) throw error;
    await refresh(path);
    throw new EditConflictError(latest, listConflicts(latest));
  }
}
