import { extractTerms } from '../../catalog/terms.ts';
import { commonChineseWords, commonTerms } from '../../examples/common-words.ts';
import { hashText } from './compact-tables.ts';
import { joinTokens, type Token, tokenize } from './tokenize.ts';

export interface QuestionToken extends Token {
  isStopWord: boolean;
  /** General vocabulary, or a word of a table or column name. */
  isCommon: boolean;
  /** Quoted, or capitalized other than at the start of a sentence. */
  isEmphasized: boolean;
}

/** The tokens in `[first, last]`. */
export interface Span {
  first: number;
  last: number;
}

export interface ParsedQuestion {
  text: string;
  tokens: QuestionToken[];
  /** Every run of up to `maxPhraseTokens` tokens, by the hash of its joined text. */
  phrases: Map<number, Span & { joined: string }>;
}

const maxQuestionLength = 600;
const maxTokens = 80;
const maxPhraseTokens = 12;

export function parseQuestion(question: string, schemaTerms: ReadonlySet<string>): ParsedQuestion {
  const text = question.slice(0, maxQuestionLength);
  const tokens = tokenize(text)
    .slice(0, maxTokens)
    .map((token): QuestionToken => {
      const before = text.slice(0, token.start);
      const isQuoted = /(^|[^\p{L}\p{N}])["']$|[“‘「《]$/u.test(before);
      const isCapitalized = /\p{Lu}/u.test(text.slice(token.start, token.end));
      const isSentenceStart = /(^|[.?!\n])\s*$/.test(before);
      const [term] = extractTerms(token.text);
      const isStopWord = token.kind === 'word' && (term === undefined || token.text.length === 1);
      const isCommon =
        token.kind === 'han'
          ? isCommonHan(text, token.start, schemaTerms)
          : isStopWord || commonTerms.has(term ?? '') || schemaTerms.has(term ?? '');
      const isEmphasized = isQuoted || (isCapitalized && !isSentenceStart);
      return { ...token, isStopWord, isCommon, isEmphasized };
    });
  const phrases: ParsedQuestion['phrases'] = new Map();
  for (let first = 0; first < tokens.length; first++) {
    for (let last = first; last < Math.min(tokens.length, first + maxPhraseTokens); last++) {
      const joined = joinTokens(tokens.slice(first, last + 1));
      phrases.set(hashText(joined), { first, last, joined });
    }
  }
  return { text, tokens, phrases };
}

function isCommonHan(text: string, offset: number, schemaTerms: ReadonlySet<string>): boolean {
  const words = [
    text.charAt(offset),
    text.slice(offset, offset + 2),
    text.slice(Math.max(0, offset - 1), offset + 1),
  ];
  return words.some((word) => commonChineseWords.has(word) || schemaTerms.has(word));
}
