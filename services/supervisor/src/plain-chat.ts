import { withInertBlocks } from './planner/inert-blocks.ts';
import { loadPrompt } from './prompt-budget/prompt.ts';
import type { Run } from './run/run.ts';
import { chitChatAgent, streamModelReply } from './subagents/chit-chat-agent.ts';

/** A conversation with the model alone: no agent, no tools. */
export async function plainChat(run: Run): Promise<void> {
  await streamModelReply(run, {
    stepId: '1',
    agent: chitChatAgent,
    filter: withInertBlocks,
    prompt: await loadPrompt(run),
  });
}
