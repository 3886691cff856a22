/** The assignments that make PostgreSQL read SQL as the guard does, and plan it quickly. */
export const postgresGuardSettings: string[] = [
  "search_path = ''",
  'standard_conforming_strings = on',
  "client_encoding = 'UTF8'",
  // Nested row filters inflate a plan's estimated cost, and compiling it cannot be cancelled.
  'jit = off',
];
