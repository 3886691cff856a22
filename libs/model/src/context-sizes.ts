import type { ContextSizes } from './errors.ts';

const limitPatterns = [
  /n_ctx\W{1,4}(\d+)/,
  /(?:context (?:length|window|size)|model length|token limit)(?: (?:is|of))?(?: only)?:? \(?(\d+)/i,
  /> (\d+) maximum/,
  /context limit: \d+ \+ \d+ > (\d+)/,
  /input length should be \[1, ?(\d+)/i,
  /tokens allowed \(?(\d+)/,
  /with (\d+) maximum context length/,
  /limit (?:of|is) (\d+)/i,
];
const promptPatterns = [
  /n_prompt_tokens\W{1,4}(\d+)/,
  /(\d+) (?:in the messages|input tokens)/,
  /(?:resulted in|too long:|context limit:|you requested(?: about)?|prompt contains) (\d+)/i,
  /(?:request|input|token count|prompt) \((?:length )?(\d+)/i,
];

/** Extracts the token counts from the text of a context overflow error. */
export function parseContextSizes(errorText: string): ContextSizes {
  const text = errorText.slice(0, 4000).replace(/(?<=\d),(?=\d{3}\b)/g, '');
  const findCount = (patterns: RegExp[]): number | undefined =>
    patterns.map((pattern) => Number(pattern.exec(text)?.[1])).find((count) => count > 0);
  return { contextTokens: findCount(limitPatterns), promptTokens: findCount(promptPatterns) };
}
