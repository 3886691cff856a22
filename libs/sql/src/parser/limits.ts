/** Within these, the guard's time is linear in the query's length and its stack is shallow. */
export const limits = {
  characters: 100_000,
  tokens: 12_000,
  depth: 100,
  tables: 200,
  joined: 64,
} as const;
