import type { LexerRule } from '../dialects/definition.ts';
import type { Dialect } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import { limits } from './limits.ts';
import { createExcerpt, createRefusal } from './refusal.ts';
import type { Token, TokenKind } from './tokens.ts';

interface Lexeme {
  kind: LexerRule['kind'];
  end: number;
}

/** Splits SQL by the server's own rules. Comments are dropped, so the server never reads one. */
export function tokenize(sql: string, dialect: Dialect): Token[] {
  checkText(sql);
  const tokens: Token[] = [];
  let gap = '';
  let count = 0;
  for (let position = 0; position < sql.length; ) {
    const { kind, end } = scan(sql, position, dialect);
    const text = sql.slice(position, end);
    position = end;
    if (kind !== 'space' && ++count > limits.tokens) {
      throw createRefusal(
        `The query has more than ${limits.tokens} words and symbols. Shorten it.`,
      );
    }
    if (kind === 'space' || kind === 'comment') {
      gap += kind === 'space' ? text : ' ';
      continue;
    }
    // `1--/**/2` is a subtraction, and must not become a comment once its own comment is a space.
    if (text.startsWith('-') && tokens.at(-1)?.text === '-') gap ||= ' ';
    tokens.push({ kind, text, gap, key: getKey(kind, text) });
    gap = '';
  }
  return tokens;
}

function checkText(sql: string): void {
  if (sql.length > limits.characters) {
    throw createRefusal(`The query is longer than ${limits.characters} characters. Shorten it.`);
  }
  if (sql.includes('\0')) throw createRefusal('The query holds a NUL character. Remove it.');
}

function scan(sql: string, position: number, dialect: Dialect): Lexeme {
  for (const { kind, pattern } of dialects[dialect].lexerRules) {
    pattern.lastIndex = position;
    if (pattern.test(sql)) return { kind, end: pattern.lastIndex };
  }
  if (dialects[dialect].hasNestedComments && sql.startsWith('/*', position)) {
    return { kind: 'comment', end: findNestedCommentEnd(sql, position) };
  }
  const rest = sql.slice(position);
  throw createRefusal(`${describeLexicalError(rest)} Near: ${createExcerpt(rest)}`);
}

function findNestedCommentEnd(sql: string, position: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = position;
  let depth = 0;
  for (let mark = marks.exec(sql); mark; mark = marks.exec(sql)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  throw createRefusal('A comment is never closed.');
}

const unreadable: [start: RegExp, reason: string][] = [
  [/^\/\*(?:[!+]|M!)/, 'Executable comments and optimizer hints are not allowed. Remove them.'],
  [/^\/\*/, 'A comment is never closed.'],
  [/^(?:@|:=)/, 'Variables are not allowed. Use a CTE or a window function instead.'],
  [/^`[^`]*`/, 'PostgreSQL quotes names with double quotes, not backticks.'],
  [/^(?:e?'|["`])/i, 'A quote is never closed.'],
  [/^(?:\$|u&)/i, "Write each value as a plain literal, such as 'text' or 42."],
  [/^\d/, 'A number runs into the text after it. Add a space, or quote the name.'],
  [/^::/, 'This database has no :: operator. Write CAST(value AS type).'],
  [/^\[/, 'This database quotes names with backticks, not brackets.'],
];

function describeLexicalError(rest: string): string {
  return unreadable.find(([start]) => start.test(rest))?.[1] ?? 'This is not valid SQL.';
}

function getKey(kind: TokenKind, text: string): string {
  if (kind === 'symbol') return text;
  if (kind !== 'word') return '';
  // Servers fold only ASCII in keywords: the Kelvin sign must not become a k.
  return /^\w+$/.test(text) ? text.toLowerCase() : text.replace(/[A-Z]/g, (c) => c.toLowerCase());
}
