export type TokenKind = 'word' | 'quoted' | 'string' | 'number' | 'symbol' | 'placeholder' | 'end';

export interface Token {
  kind: TokenKind;
  /** The text sent to the server. The guard's rewrites modify it. */
  text: string;
  /** The white space before it, a comment counting as one space. */
  gap: string;
  /** The grammar's match key: a lowercase word, a symbol, or an empty string. */
  key: string;
}

/** Token indexes; `end` is exclusive. */
export interface TokenRange {
  start: number;
  end: number;
}

export function render(tokens: readonly Token[], { start, end }: TokenRange): string {
  let text = '';
  for (const token of tokens.slice(start, end)) text += token.gap + token.text;
  return text.slice(tokens[start]?.gap.length);
}

/** Leaves a space, so that the adjacent tokens cannot join into another token. */
export function replace(tokens: readonly Token[], { start, end }: TokenRange, text: string): void {
  for (const token of tokens.slice(start, end)) Object.assign(token, { gap: '', text: '' });
  Object.assign(tokens[start] as Token, { gap: ' ', text });
}

export function append(tokens: readonly Token[], { end }: TokenRange, text: string): void {
  (tokens[end - 1] as Token).text += text;
}
