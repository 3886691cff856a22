import { createHash } from 'node:crypto';

const maxNameLength = 64;
const digestLength = 8;
/** What OpenAI, Anthropic, Gemini and Bedrock all accept. */
const portableName = /^[a-zA-Z][\w-]{0,63}$/;

interface Origin {
  recordId: string;
  function: string;
}

/**
 * Gives each function the name by which a model calls it. It keeps its own name if that is valid
 * and no other has it. Otherwise a digest of its origin is added, so that order plays no part.
 */
export function nameTools<Tool extends Origin>(tools: Tool[]): (Tool & { name: string })[] {
  const claims = new Map<string, number>();
  for (const name of tools.flatMap((tool) => [tool.function, derivedName(tool)])) {
    claims.set(name, (claims.get(name) ?? 0) + 1);
  }
  return tools.map((tool) => {
    const keepsName = portableName.test(tool.function) && claims.get(tool.function) === 1;
    return { ...tool, name: keepsName ? tool.function : derivedName(tool) };
  });
}

function derivedName(origin: Origin): string {
  const digest = createHash('sha256')
    .update(JSON.stringify([origin.recordId, origin.function]))
    .digest('hex');
  const stem = origin.function.replace(/[^\w-]+/g, '_').replace(/^[^a-zA-Z]+/, '') || 'tool';
  return `${stem.slice(0, maxNameLength - digestLength - 1)}_${digest.slice(0, digestLength)}`;
}
