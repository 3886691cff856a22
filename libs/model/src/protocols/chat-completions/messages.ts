import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import type { ChatMessage } from '../../messages.ts';
import { readProviderData } from '../../provider-data.ts';
import { toValidArguments } from '../../tool-arguments.ts';

/** This protocol's provider data: the nonstandard fields of a message, and of its calls by id. */
export interface VendorFields {
  message: Record<string, unknown>;
  toolCalls: Record<string, Record<string, unknown>>;
}

export function toWireMessage(message: ChatMessage, source: string): ChatCompletionMessageParam {
  if (message.role === 'tool') {
    return { role: 'tool', tool_call_id: message.toolCallId, content: message.content };
  }
  if (message.role !== 'assistant') return message;
  const vendorFields = readProviderData<VendorFields>(message, source);
  const toolCalls = message.toolCalls?.map(({ id, name, arguments: json }) => ({
    ...vendorFields?.toolCalls[id],
    id,
    type: 'function' as const,
    function: { name, arguments: toValidArguments(json) },
  }));
  return {
    role: 'assistant',
    content: message.content,
    ...vendorFields?.message,
    ...(toolCalls?.length && { tool_calls: toolCalls }),
  };
}
