import type { Select } from '../driver.ts';

/**
 * The schemas whose operators must not be out of reach, as a search path. Without its own `=`, a
 * type such as citext does not fail: it is cast to text, and silently compares in another way.
 */
export async function readOperatorPath(select: Select): Promise<string> {
  const [[path = ''] = []] = await select(`
    SELECT string_agg(DISTINCT o.oprnamespace::regnamespace::text, ', ')
    FROM pg_operator o JOIN pg_cast c ON c.castsource = o.oprleft AND c.castcontext = 'i'
    JOIN pg_type t ON t.oid = o.oprleft AND t.typnamespace = o.oprnamespace
    WHERE o.oprnamespace <> 'pg_catalog'::regnamespace`);
  return path;
}
