import { z } from 'zod';

/** Indexes count from 0. Without `row`, it refers to the whole column. */
export const cellReferenceSchema = z.object({
  resultId: z.string(),
  row: z.int().optional(),
  column: z.int(),
});
export type CellReference = z.infer<typeof cellReferenceSchema>;

export const numberSourceSchema = z.object({
  /** `text` is the question, a passage, a tool's output, the agent's instructions or the SQL. */
  type: z.enum(['cell', 'total', 'row_count', 'derived', 'text']),
  /** The cells that hold the number, or from which it is derived. */
  cells: z.array(cellReferenceSchema),
});
export type NumberSource = z.infer<typeof numberSourceSchema>;

export const proseNumberSchema = z.object({
  text: z.string(),
  status: z.enum(['verified', 'unverified']),
  source: numberSourceSchema.optional(),
  stepId: z.string(),
  /** Where `text` starts in the step's prose, in UTF-16 code units. */
  offset: z.int(),
});
export type ProseNumber = z.infer<typeof proseNumberSchema>;
