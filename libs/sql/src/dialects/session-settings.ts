import type { Dialect } from './quoting.ts';
import { dialects } from './registry.ts';

/**
 * Statements that make a connection read SQL as the guard does. Run them once on each new
 * connection, which must also be read-only and, on MySQL and MariaDB, have no default database.
 */
export function guardSessionSettings(dialect: Dialect): string[] {
  return [...dialects[dialect].sessionSettings];
}
