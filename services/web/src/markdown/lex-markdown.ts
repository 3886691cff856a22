import { Marked, type MarkedToken, type Token } from 'marked';
import cjkFriendly from 'marked-cjk-friendly';

// Without the extension, `**合计：**9600` would keep its asterisks.
const marked = new Marked({ gfm: true, breaks: true }, cjkFriendly(), {
  tokenizer: {
    // `[1]: 4,100` would vanish as a link definition. `false` selects the default tokenizer.
    def: (source) =>
      /^ {0,3}\[[^\]\n]+\]:\s*<?(https?|mailto):/i.test(source) ? false : undefined,
  },
});

/** Markdown delimiters where they belong to a number or a formula. */
const literalDelimiters = new RegExp(
  [
    // A range or an approximation: 3~5, ~40.
    /(?<!~)~(?!~)/u,
    // A power, a masked number or a range: 2**8, 138****5678, 3~~5.
    /(?<=\d)(?:\*+|~~)(?=\d)/u,
    // A product: 4*2, 15%*(a+b), 3 *4, and COUNT(*).
    /(?<=[\p{L}\p{N}\p{Sc}%)）\]])\*(?=[\p{L}\p{N}\p{Sc}(（]|[-−+.]\d)/u,
    /(?<=\d )\*(?=\d)|(?<=\d)\*(?= \d)|(?<=\()\*(?=\))/u,
    // A comparison that starts a line or a list item: >100, >= 5.
    />(?<=^ {0,12}(?:[-+*] |\d{1,9}[.)] )?>)(?==? ?[-−\p{Sc}]?\d)/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gmu',
);

/** Unicode noncharacters stand in for them while lexing. A backslash would show in code. */
const placeholders = new Map(
  [...'*~>'].map((it, index) => [it, String.fromCharCode(0xfdd0 + index)]),
);
const delimiters = new Map([...placeholders].map(([delimiter, it]) => [it, delimiter]));

/** Lexes `text` so that no character of a number is taken for markup. */
export function lexMarkdown(text: string): Token[] {
  const masked = text.replace(literalDelimiters, (run: string, offset: number) =>
    text[offset - 1] === '\\' ? run : [...run].map((it) => placeholders.get(it)).join(''),
  );
  const tokens = marked.lexer(masked);
  void marked.walkTokens(tokens, (token) => preserveDigits(token as MarkedToken));
  if (masked !== text) restoreDelimiters(tokens);
  return tokens;
}

/** Turns a token into its source text where rendering it would drop digits. */
function preserveDigits(token: MarkedToken): void {
  const countDigits = (text: string): number => text.replace(/\D/g, '').length;
  const { raw } = token;
  if (token.type === 'link' && /\d/.test(token.href) && !/^[a-z]+:/i.test(token.href)) {
    Object.assign(token, { type: 'text', text: raw, tokens: undefined });
  } else if (token.type === 'table') {
    // A row loses the cells that its header has no column for.
    const cells = [token.header, ...token.rows].flat().map(({ text }) => text);
    if (countDigits(cells.join('')) < countDigits(raw)) {
      Object.assign(token, { type: 'code', text: raw.trimEnd() });
    }
  }
}

function restoreDelimiters(node: object): void {
  for (const [key, value] of Object.entries(node)) {
    if (typeof value === 'string') {
      const restored = value.replace(/[\ufdd0-\ufdd2]/g, (it) => delimiters.get(it) ?? it);
      Object.assign(node, { [key]: restored });
    } else if (value && typeof value === 'object') {
      restoreDelimiters(value);
    }
  }
}
