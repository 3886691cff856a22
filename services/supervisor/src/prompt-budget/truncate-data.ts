import { asData } from '../results/as-data.ts';
import type { Prompt } from './prompt.ts';

const dataBlockPattern = /<data kind="([^"]*)">(.*?)<\/data>/g;
const truncationNote =
  'Only the start fits the context window. State no total or conclusion about the rest.';

/** Truncates each `<data>` block of the task and the tool results to `maxLength` characters. */
export function truncateData(prompt: Prompt, maxLength: number): Prompt {
  const truncateText = (text: string): string =>
    text.replace(dataBlockPattern, (block, kind: string, json: string) => {
      if (json.length <= maxLength) return block;
      // Ending at a separator keeps 12345 from being read as 123.
      const start = json.slice(0, maxLength);
      const endIndex = start.split('').findLastIndex((_, index) => isBoundary(json, index));
      const truncated = `${asData(`start of ${kind}`, start.slice(0, endIndex + 1))} ${truncationNote}`;
      return truncated.length < block.length ? truncated : block;
    });
  return {
    ...prompt,
    task: prompt.task && truncateText(prompt.task),
    messages: prompt.messages.map((message) =>
      message.role === 'tool' ? { ...message, content: truncateText(message.content) } : message,
    ),
  };
}

/** A comma or space before a digit may be a thousands separator. */
function isBoundary(text: string, index: number): boolean {
  return /^([\]}。，]|[ ,]\D)/.test(text.slice(index, index + 2));
}
