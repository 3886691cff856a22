export interface SystemMessage {
  role: 'system';
  content: string;
}

export interface UserMessage {
  role: 'user';
  content: string;
}

/** Reasoning and signatures that a provider requires in the next request. */
export interface ProviderData {
  /** The protocol and model that produced `value`. No other one is sent it. */
  source: string;
  value: unknown;
}

export interface AssistantMessage {
  role: 'assistant';
  content: string;
  toolCalls?: ToolCall[];
  /** It can repeat `content` and `toolCalls`, so code that changes either must remove it. */
  providerData?: ProviderData;
}

export interface ToolMessage {
  role: 'tool';
  toolCallId: string;
  content: string;
}

/** A provider-neutral message. Each protocol converts it to its own wire format. */
export type ChatMessage = SystemMessage | UserMessage | AssistantMessage | ToolMessage;

export interface ChatTool {
  name: string;
  description: string;
  /** A JSON Schema of an object. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it, so not always valid JSON. */
  arguments: string;
}

/** Zero where the endpoint reports nothing. Output includes reasoning. */
export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
  /** The part of `inputTokens` that the provider read from its prompt cache. */
  cachedInputTokens: number;
}

/** Plain JSON, so that it can be logged and replayed. */
export interface ChatReply {
  text: string;
  toolCalls: ToolCall[];
  /** The assistant's turn, to be sent back unchanged in the next request. */
  message: AssistantMessage;
  usage: TokenUsage;
}
