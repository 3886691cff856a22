import type { DialectDefinition } from './definition.ts';
import { mariadb } from './mariadb/definition.ts';
import { mysql } from './mysql/definition.ts';
import { postgres } from './postgres/definition.ts';
import type { Dialect } from './quoting.ts';

export const dialects: Readonly<Record<Dialect, DialectDefinition>> = { mysql, mariadb, postgres };
