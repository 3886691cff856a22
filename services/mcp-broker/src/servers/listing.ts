import { z } from 'zod';
import type { ToolFunction } from '../tool-source.ts';

const maxDescriptionLength = 2000;

/** Laxer than the SDK's, by which one tool's missing schema costs the server all of its tools. */
const toolSchema = z.object({
  name: z.string(),
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: z.looseObject({}).nullish(),
  annotations: z.object({ readOnlyHint: z.unknown().optional() }).nullish(),
  execution: z.object({ taskSupport: z.unknown().optional() }).nullish(),
});

/** One page of `tools/list`. */
export const listingSchema = z.object({
  tools: z.array(toolSchema),
  nextCursor: z.string().nullish(),
});

export function getFunctions(
  { tools }: z.infer<typeof listingSchema>,
  redact: (text: string) => string,
): ToolFunction[] {
  const redacted = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? redact(value) : value;
  return tools
    .filter(({ execution }) => execution?.taskSupport !== 'required')
    .map(({ name, title, description, inputSchema, annotations }) => {
      const { $schema: _, ...parameters } = JSON.parse(JSON.stringify(inputSchema ?? {}, redacted));
      return {
        name,
        description: redact(description ?? title ?? '').slice(0, maxDescriptionLength),
        // OpenAI refuses an object schema that has no `properties`.
        parameters: { properties: {}, ...parameters, type: 'object' },
        readOnly: annotations?.readOnlyHint === true,
      };
    });
}
