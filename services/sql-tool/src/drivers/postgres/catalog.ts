import { assembleTables, type Table, unknownBaseTable } from '@tallybus/sql/analysis/table';
import { quoteLiteral } from '@tallybus/sql/dialects/quoting';
import type { Select } from '../driver.ts';

/** The condition that the relation `c` is a table or view of the schema. */
function inSchema(schema: string): string {
  return `c.relkind IN ('r', 'p', 'f', 'v', 'm') AND c.relnamespace =
    (SELECT oid FROM pg_namespace WHERE nspname = ${quoteLiteral(schema, 'postgres')})`;
}

export async function readTables(select: Select, schema: string): Promise<Table[]> {
  const tables = await select(`
    SELECT c.relname, CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END,
      obj_description(c.oid, 'pg_class')
    FROM pg_class c WHERE ${inSchema(schema)} AND has_any_column_privilege(c.oid, 'SELECT')`);
  const columns = await select(`
    SELECT c.relname, a.attname,
      COALESCE(
        (SELECT 'enum(' || string_agg(quote_literal(enumlabel), ',' ORDER BY enumsortorder) || ')'
          FROM pg_enum WHERE enumtypid = a.atttypid),
        format_type(a.atttypid, a.atttypmod)),
      col_description(c.oid, a.attnum),
      CASE WHEN a.attgenerated <> '' THEN pg_get_expr(d.adbin, d.adrelid) END,
      NULLIF(a.attcollation, 0)::text
    FROM pg_class c
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
    WHERE ${inSchema(schema)} AND has_column_privilege(c.oid, a.attnum, 'SELECT')
    ORDER BY a.attnum`);
  const keys = await select(`
    SELECT c.relname, CASE k.contype WHEN 'p' THEN 'PRIMARY' ELSE k.conname END,
      a.attname, target.relname, reference.attname
    FROM pg_class c
    JOIN (
      SELECT conrelid, conname, contype::text, conkey, confkey, confrelid, conparentid FROM pg_constraint
      UNION ALL SELECT indrelid, indexrelid::text::name, 'u', (indkey::int2[])[0:indnkeyatts - 1], NULL, 0, 0
      FROM pg_index WHERE indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
        AND indexrelid NOT IN (SELECT conindid FROM pg_constraint WHERE contype IN ('p', 'u'))
    ) k ON k.conrelid = c.oid AND k.contype IN ('p', 'u', 'f')
    CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS part(own, other, place)
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = part.own
    LEFT JOIN pg_class target ON target.oid = k.confrelid
    LEFT JOIN pg_attribute reference
      ON reference.attrelid = target.oid AND reference.attnum = part.other
    WHERE ${inSchema(schema)} AND (k.contype <> 'f' OR target.relnamespace = c.relnamespace)
      -- A key to a partitioned table has a copy for each partition, which no row meets all of.
      AND NOT EXISTS (SELECT FROM pg_constraint original
        WHERE original.oid = k.conparentid AND original.conrelid = k.conrelid)
    ORDER BY part.place, k.conname`);
  // A partition and its parent show each other's rows, just as a view shows its tables'.
  const viewReads = await select(`
    SELECT c.relname, CASE WHEN other.relnamespace <> c.relnamespace
      AND (other.relkind IN ('v', 'm') OR other.relhassubclass OR other.relispartition)
      THEN '${unknownBaseTable}' ELSE other.relname END
    FROM (
      SELECT r.ev_class, d.refobjid FROM pg_rewrite r JOIN pg_depend d
        ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
          AND d.refclassid = 'pg_class'::regclass
      UNION SELECT inhrelid, inhparent FROM pg_inherits
      UNION SELECT inhparent, inhrelid FROM pg_inherits
    ) AS link(reader, source)
    JOIN pg_class c ON c.oid = link.reader
    JOIN pg_class other ON other.oid = link.source
    WHERE ${inSchema(schema)}
    UNION SELECT c.relname, '${unknownBaseTable}'
    FROM pg_class c
    JOIN pg_rewrite r ON r.ev_class = c.oid
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
      AND d.refclassid = 'pg_proc'::regclass
    JOIN pg_proc f ON f.oid = d.refobjid
    JOIN pg_language l ON l.oid = f.prolang AND l.lanname NOT IN ('c', 'internal')
    WHERE ${inSchema(schema)} ORDER BY 1, 2`);
  return assembleTables({ tables, columns, keys, viewReads });
}

export async function canWrite(select: Select, schema: string): Promise<boolean> {
  const [[answer] = []] = await select(`
    SELECT bool_or(has_table_privilege(c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE')
      OR has_any_column_privilege(c.oid, 'INSERT, UPDATE'))
    FROM pg_class c WHERE ${inSchema(schema)}`);
  return answer === 'true';
}
