/** How the walk calls a route, and who must be refused. */
export interface Visit {
  /** Whose record the call names. A `creator`'s is also open to administrators. */
  reach: 'public' | 'none' | 'tenant' | 'creator' | 'owner';
  /** Takes the place of the path's parameter. */
  id?: string;
  query?: string;
  body?: object;
  /** The route needs no permission, on purpose. */
  anyLogin?: boolean;
  /** What the rightful caller may get instead of 200. */
  or?: number;
}
type Details = Omit<Visit, 'reach'>;

/** Words in the walk's records, by who may read them. */
export const marks = { tenant: 'tenant-only', creator: 'creator-only', owner: 'owner-only' };

/** Needs no login. */
export const open = (details?: Details): Visit => ({ reach: 'public', ...details });
/** Names no record: a list, or something new. */
export const general = (details?: Details): Visit => ({ reach: 'none', ...details });
/** Names a record of the tenant. */
export const shared = (details: Details): Visit => ({ reach: 'tenant', ...details });
/** Names a record that only its creator and administrators may touch. */
export const unshared = (details: Details): Visit => ({ reach: 'creator', ...details });
/** Names a record that only its owner may touch. */
export const own = (details: Details): Visit => ({ reach: 'owner', ...details });

/** The six routes of a managed resource, of which `body` made the record `id`. */
export function resource(path: string, { id, body }, kind = shared): Record<string, Visit> {
  const refersToOthers = Object.keys(body).some((field) => /Ids?$/.test(field));
  return {
    [`GET ${path}/list`]: general(),
    [`POST ${path}/export`]: general(),
    [`POST ${path}`]: (refersToOthers ? kind : general)({ body, or: 409 }),
    [`GET ${path}/:id`]: kind({ id }),
    [`PUT ${path}`]: kind({ body: { ...body, id } }),
    [`DELETE ${path}/:ids`]: kind({ id, or: 409 }),
  };
}
