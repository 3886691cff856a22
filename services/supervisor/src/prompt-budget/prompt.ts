import type { Passage } from '@tallybus/contracts/knowledge';
import type { ChatMessage } from '@tallybus/model/messages';
import { formatKnowledge } from '../knowledge/knowledge-prompt.ts';
import { retrieve } from '../knowledge/retrieve.ts';
import { loadHistory } from '../prompt-context/history.ts';
import { loadPromptContext } from '../prompt-context/prompt-context.ts';
import type { Run } from '../run/run.ts';

/** The parts of a model call's prompt, kept apart so that each can be reduced on its own. */
export interface Prompt {
  /** Starts the system message, and is never reduced. */
  rules?: string;
  /** The text of `loadPromptContext`. Only its schema is reduced. */
  agentContext?: string;
  /** Pairs of a question and its answer, oldest first. */
  history: ChatMessage[];
  /** In rank order. Unset where the call uses no knowledge base. */
  passages?: Passage[];
  /** Follows the user's question. Only its `<data>` blocks are reduced. */
  task?: string;
  /** The replies and tool results so far. Only the results' `<data>` blocks are reduced. */
  messages: ChatMessage[];
}

/** Loads the session's history and the passages, and with `rules` also the agent's context. */
export async function loadPrompt(run: Run, rules?: string): Promise<Prompt> {
  const [agentContext, { messages: history }, passages] = await Promise.all([
    rules && run.load(loadPromptContext),
    run.load(loadHistory),
    run.load(retrieve),
  ]);
  return { rules, agentContext, history, passages, messages: [] };
}

export function renderPrompt({ job }: Pick<Run, 'job'>, prompt: Prompt): ChatMessage[] {
  const { rules, agentContext, history, passages, task, messages } = prompt;
  const system = [rules, agentContext].filter(Boolean).join('\n\n');
  const knowledge = passages ? formatKnowledge(job, passages) : '';
  return [
    ...(system ? [{ role: 'system' as const, content: system }] : []),
    ...history,
    { role: 'user', content: knowledge + [job.question, task].filter(Boolean).join('\n\n') },
    ...messages,
  ];
}
