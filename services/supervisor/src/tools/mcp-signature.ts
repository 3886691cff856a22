import type { OfferedTool } from '@tallybus/contracts/mcp';
import { z } from 'zod';

const maxSummaryLength = 200;
const maxChoices = 8;

const propertySchema = z
  .object({ type: z.string().optional(), enum: z.array(z.unknown()).optional() })
  .catch({});
const parametersSchema = z.object({
  properties: z.record(z.string(), propertySchema).catch({}),
  required: z.array(z.string()).catch([]),
});

/** One line, such as `stock(sku: string, site?: string): Counts…`, in place of a full schema. */
export function getSignature({ name, description, parameters }: OfferedTool): string {
  const { properties, required } = parametersSchema.parse(parameters);
  const list = Object.entries(properties).map(
    ([key, property]) => `${key}${required.includes(key) ? '' : '?'}: ${getType(property)}`,
  );
  const summary = [...description.replace(/\s+/g, ' ').trim()].slice(0, maxSummaryLength).join('');
  return `${name}(${list.join(', ')}): ${summary}`;
}

function getType({ type = 'any', enum: choices }: z.infer<typeof propertySchema>): string {
  if (!choices || choices.length > maxChoices) return type;
  return choices.map((choice) => JSON.stringify(choice)).join('|');
}
