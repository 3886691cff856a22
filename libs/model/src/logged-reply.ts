import type { ModelEndpoint } from '@tallybus/contracts/model';
import type { ChatReply } from './messages.ts';
import type { VendorFields } from './protocols/chat-completions/messages.ts';
import { getDataSource } from './provider-data.ts';

/** Release 0.1.0 logged the assistant's turn in the Chat Completions wire format. */
type WireMessage = Record<string, unknown> & { tool_calls?: Record<string, unknown>[] };

/** Converts a reply from a run log of any release to the current message format. */
export function upgradeLoggedReply(reply: ChatReply, endpoint: ModelEndpoint): ChatReply {
  if (reply.usage.cachedInputTokens !== undefined) return reply;
  const { text, toolCalls, usage } = reply;
  const { role, content, tool_calls = [], ...message } = { ...reply.message } as WireMessage;
  const calls = tool_calls.map(({ id, type, function: _function, ...fields }) => [id, fields]);
  const value: VendorFields = { message, toolCalls: Object.fromEntries(calls) };
  const providerData = { source: getDataSource('chat-completions', endpoint), value };
  return {
    ...reply,
    message: { role: 'assistant', content: text, toolCalls, providerData },
    usage: { ...usage, cachedInputTokens: 0 },
  };
}
