import { createFieldError, type TallybusError } from '@tallybus/contracts/errors';
import { maxQuestionLength } from '@tallybus/contracts/socket-frames';
import { z } from 'zod';

const partSchema = z.object({ type: z.string().max(64), text: z.string().optional() });

const messageSchema = z.object({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
  content: z.union([z.string(), z.array(partSchema)]).nullish(),
});
export type Message = z.infer<typeof messageSchema>;

/** Other fields, such as `temperature` and `tools`, are the agent's to decide, and are dropped. */
export const completionRequestSchema = z.object({
  model: z.string().max(200).describe("An agent's name or id"),
  messages: z.array(messageSchema).min(1).max(2000),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  n: z.literal(1, 'must be 1: an agent gives one answer').nullish(),
  response_format: z
    .object({ type: z.literal('text', 'must be "text": an agent answers in Markdown') })
    .nullish(),
});

export function getMessageText({ content }: Message): string {
  if (typeof content === 'string') return content;
  return (content ?? []).flatMap(({ text }) => text ?? []).join('\n');
}

export function getQuestion(messages: Message[]): string {
  const last = messages.at(-1);
  if (last?.role !== 'user') throw createMessagesError("the last one must be the user's question.");
  const other = Array.isArray(last.content) && last.content.find(({ type }) => type !== 'text');
  if (other)
    throw createMessagesError(`an agent reads only text, and the last one has ${other.type}.`);
  const question = getMessageText(last);
  if (question.trim() === '') throw createMessagesError('the question is empty.');
  if (question.length <= maxQuestionLength) return question;
  throw createMessagesError(`a question has at most ${maxQuestionLength} characters.`);
}

function createMessagesError(problem: string): TallybusError {
  return createFieldError('messages', 'custom', problem);
}
