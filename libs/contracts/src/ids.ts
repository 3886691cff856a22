import { z } from 'zod';

const notAnId = 'must be a record id';

/** A stored record's id. Requests may give a number; everything inside uses the string. */
export const recordId = z
  .union([z.string().regex(/^(0|[1-9]\d{0,18})$/, notAnId), z.int().nonnegative()], notAnId)
  .transform(String)
  .pipe(z.string());

/** The id of a run or a result. It is also a token of a NATS subject, hence the strict form. */
export const generatedId = z.string().regex(/^[0-9a-z]{1,32}$/, 'is not an id that Tallybus gave');

/** Sorts by time, which keeps inserts at the end of an index. */
export function newId(): string {
  const time = Date.now().toString(36).padStart(9, '0');
  const random = crypto.randomUUID();
  return time + random.slice(0, 3) + random.slice(-12);
}
