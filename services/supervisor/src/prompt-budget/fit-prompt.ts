import type { ChatMessage, ChatTool } from '@tallybus/model/messages';
import { estimateTokens } from '@tallybus/runtime/token-estimate';
import { loadPromptContext } from '../prompt-context/prompt-context.ts';
import type { Run } from '../run/run.ts';
import { type Prompt, renderPrompt } from './prompt.ts';
import { truncateData } from './truncate-data.ts';

/** What a chat template adds to each message. */
const messageOverheadTokens = 5;
/** What a chat template adds to explain the format of tool calls. */
const toolsOverheadTokens = 80;
const minDataLength = 300;
const maxSchemaRequests = 3;

export function countPromptTokens(run: Run, prompt: Prompt, tools: ChatTool[]): number {
  const definitions = tools.map(({ name, description, parameters }) => [
    name,
    description,
    parameters,
  ]);
  // The estimate counts each punctuation mark, but tokenizers merge those of JSON.
  const toolsText = JSON.stringify(definitions).replace(/[^\p{L}\p{N}\s]{2,3}/gu, ',');
  const toolTokens = tools.length > 0 ? toolsOverheadTokens + estimateTokens(toolsText) : 0;
  return toolTokens + countMessageTokens(renderPrompt(run, prompt));
}

function countMessageTokens(messages: ChatMessage[]): number {
  return messages.reduce((sum, message) => {
    const calls = message.role === 'assistant' ? (message.toolCalls ?? []) : [];
    const text = message.content + calls.map((call) => call.name + call.arguments).join('');
    return sum + messageOverheadTokens + estimateTokens(text);
  }, 0);
}

/**
 * Reduces `full` to at most `maxTokens`: first older turns, then passages and schema detail, then
 * tool results. If the parts that are never reduced exceed `maxTokens`, so does the result.
 */
export async function fitPrompt(
  run: Run,
  full: Prompt,
  tools: ChatTool[],
  maxTokens: number,
): Promise<Prompt> {
  const countTokens = (prompt: Prompt): number => countPromptTokens(run, prompt, tools);
  const fits = (prompt: Prompt): boolean => countTokens(prompt) <= maxTokens;
  if (fits(full)) return full;

  const keepTurns = (prompt: Prompt, turnCount: number): Prompt => ({
    ...prompt,
    history: full.history.slice(Math.max(0, full.history.length - 2 * turnCount)),
  });
  const turnCount = findMaxCount(full.history.length / 2, (count) => fits(keepTurns(full, count)));
  if (turnCount > 0) return keepTurns(full, turnCount);

  // A follow-up has no meaning without the latest turn, so a short one outranks schema detail.
  const keepsLatestTurn = countMessageTokens(full.history.slice(-2)) <= maxTokens / 8;
  let prompt = keepTurns(full, keepsLatestTurn ? 1 : 0);
  if (fits(prompt)) return prompt;

  const keepPassages = (base: Prompt, count: number): Prompt => ({
    ...base,
    passages: full.passages?.slice(0, count),
  });
  const minPassageCount = run.job.agent?.requireGrounding ? 1 : 0;
  const fillPassages = (base: Prompt, limit: number): Prompt => {
    const isWithinLimit = (count: number): boolean =>
      countTokens(keepPassages(base, count)) <= limit;
    const count = findMaxCount(full.passages?.length ?? 0, isWithinLimit);
    return keepPassages(base, Math.max(minPassageCount, count));
  };

  // Each part may use half of the tokens left after the parts that outrank it, or all that it needs.
  const loadContext = async (schemaTokens: number): Promise<string | undefined> =>
    full.agentContext && loadPromptContext(run, schemaTokens);
  const base = keepPassages({ ...prompt, agentContext: await loadContext(0) }, minPassageCount);
  const minimal = truncateData(base, minDataLength);
  if (!fits(minimal)) return keepTurns(minimal, 0);
  const dataLength = findMaxCount(maxTokens * 8, (length) =>
    fits(truncateData(base, minDataLength + length)),
  );
  prompt = fits(base) ? base : truncateData(base, minDataLength + dataLength);

  const freeTokens = maxTokens - countTokens(prompt);
  prompt = fillPassages(prompt, maxTokens - freeTokens / 2);
  const withFullSchema = { ...prompt, agentContext: full.agentContext };
  if (fits(withFullSchema)) return fillPassages(withFullSchema, maxTokens);

  // Legends and examples come with the schema, outside its budget.
  let schemaTokens = maxTokens - countTokens(prompt);
  for (let attempt = 0; attempt < maxSchemaRequests && schemaTokens > 0; attempt++) {
    const candidate = { ...prompt, agentContext: await loadContext(schemaTokens) };
    const excessTokens = countTokens(candidate) - maxTokens;
    if (excessTokens <= 0) return fillPassages(candidate, maxTokens);
    schemaTokens = Math.floor(schemaTokens * 0.9 - excessTokens);
  }
  return fillPassages(prompt, maxTokens);
}

/** Binary search for the largest count up to `maxCount` that `isAccepted`, or 0 if there is none. */
function findMaxCount(maxCount: number, isAccepted: (count: number) => boolean): number {
  let [low, high] = [0, Math.floor(maxCount)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (isAccepted(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
