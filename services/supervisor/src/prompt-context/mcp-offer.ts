import { listTools, type ToolAccess, type ToolOffer } from '@tallybus/contracts/mcp';
import { asData } from '../results/as-data.ts';
import type { Run } from '../run/run.ts';
import { stepFailure } from '../run/step.ts';

/** A missing broker costs the run its tools, and must not hold up an answer that needs none. */
export const brokerNoResponderTimeoutMs = 2000;

export function getToolAccess({ job }: Run): ToolAccess {
  return { ...job.identity, agentId: job.agent?.id ?? '' };
}

/** The agent's tools as they are now. For an agent that has none, the broker is not asked. */
export async function loadToolOffer(run: Run): Promise<ToolOffer> {
  if (!run.job.agent?.mcpToolIds?.length) return { tools: [], unavailable: [] };
  try {
    const options = { noResponderTimeoutMs: brokerNoResponderTimeoutMs };
    return await run.request(listTools, { access: getToolAccess(run) }, options);
  } catch (error) {
    const reason = stepFailure(run, error).message;
    return { tools: [], unavailable: [{ recordName: 'all tools', reason }] };
  }
}

export async function formatUnavailableToolsSection(run: Run): Promise<string | undefined> {
  const { unavailable } = await run.load(loadToolOffer);
  if (unavailable.length === 0) return undefined;
  const advice = 'If the question needs one of these, tell the user that it cannot be reached.';
  return `# Unavailable tools\n${advice}\n${asData('unavailable', unavailable)}`;
}
