/** Errs high for common tokenizers: a token for each sign, non-Latin character and short word. */
export function estimateTokens(text: string): number {
  return text.match(/[_.(]?(?:[A-Z]?[a-z]{1,6}|[A-Z]{1,3})|\d{1,3}|->|\n|\S/gu)?.length ?? 0;
}
