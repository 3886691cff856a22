import type { Grammar } from '../dialects/definition.ts';
import type { Dialect } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import { getReservedWords } from './keywords.ts';
import { limits } from './limits.ts';
import { createExcerpt, createRefusal } from './refusal.ts';
import type { Expression, Operation, QueryAnalysis, Scope } from './syntax.ts';
import { render, type Token } from './tokens.ts';

const endToken: Token = { kind: 'end', text: '', gap: '', key: '' };

const onlyReads = 'Only one SELECT is allowed (with CTEs, set operations and windows).';
const noLocks = 'Locking clauses are not allowed. Remove FOR UPDATE, FOR SHARE or LOCK IN.';
const reasonByKey = new Map([
  ['into', 'SELECT … INTO is not allowed. Remove INTO: the rows are returned to you.'],
  ['for', noLocks],
  ['lock', noLocks],
  [';', 'Only one statement is allowed. Send each query by itself.'],
  ...'alter call create delete desc describe do drop explain grant insert merge replace set show table truncate update use'
    .split(' ')
    .map((key): [string, string] => [key, onlyReads]),
]);

/** A forward-only position in the token list, so parsing takes linear time. */
export class TokenStream {
  position = 0;
  depth = 0;
  scope: Scope | undefined;
  readonly grammar: Grammar;
  readonly analysis: QueryAnalysis = {
    selects: [],
    tables: [],
    columns: [],
    bareOutputs: [],
    unnamedExpressions: [],
    zoneCalls: [],
    comparedSubqueries: [],
    cteNames: [],
    sortKeys: [],
    orderKeys: [],
    queries: [],
    functionSources: [],
  };
  readonly tokens: Token[];
  readonly dialect: Dialect;
  readonly #closers: Map<number, number>;

  constructor(tokens: Token[], dialect: Dialect) {
    this.tokens = tokens;
    this.dialect = dialect;
    this.grammar = dialects[dialect].grammar;
    this.#closers = matchParentheses(tokens);
  }

  peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? endToken;
  }

  next(): Token {
    return this.tokens[this.position++] ?? endToken;
  }

  /** Whether these keys come next, in this order. */
  at(...keys: string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  take(...keys: string[]): boolean {
    const matches = this.at(...keys);
    if (matches) this.position += keys.length;
    return matches;
  }

  takeOneOf(...keys: string[]): string | undefined {
    return keys.includes(this.peek().key) ? this.next().key : undefined;
  }

  expect(...keys: string[]): void {
    if (!this.take(...keys)) this.fail(keys.join(' ').toUpperCase());
  }

  expectOneOf(...keys: string[]): string {
    return this.takeOneOf(...keys) ?? this.fail(keys.join(' or ').toUpperCase());
  }

  expectString(): void {
    if (this.peek().kind !== 'string') this.fail('a quoted string');
    this.position++;
  }

  atName(): boolean {
    const { kind, key } = this.peek();
    return kind === 'quoted' || (kind === 'word' && !getReservedWords(this.dialect).has(key));
  }

  name(): string {
    if (!this.atName()) this.fail('a name (quote it if it is a reserved word)');
    return this.label();
  }

  /** Parses an identifier where reserved words are allowed, as after a dot. */
  label(): string {
    const { kind, text, key } = this.peek();
    if (kind !== 'word' && kind !== 'quoted') this.fail('a name');
    this.position++;
    if (kind === 'word') return this.grammar.lowercasesUnquotedNames ? key : text;
    const quote = text.charAt(0);
    return text.slice(1, -1).replaceAll(quote + quote, quote);
  }

  list<Item>(parseItem: (stream: TokenStream) => Item): Item[] {
    const items = [parseItem(this)];
    while (this.take(',')) items.push(parseItem(this));
    return items;
  }

  parenthesized<Result>(parseInside: (stream: TokenStream) => Result): Result {
    this.expect('(');
    const result = this.nested(parseInside);
    this.expect(')');
    return result;
  }

  nameList(): string[] {
    return this.parenthesized(() => this.list(() => this.name()));
  }

  nested<Result>(parseInside: (stream: TokenStream) => Result): Result {
    checkDepth(++this.depth);
    const result = parseInside(this);
    this.depth--;
    return result;
  }

  /** The token after the parenthesized group at the given lookahead offset. */
  afterGroup(ahead: number): Token {
    return this.tokens[(this.#closers.get(this.position + ahead) ?? Infinity) + 1] ?? endToken;
  }

  /** A node for the tokens from `start` up to here. */
  operation(name: string, start: number, operands: Expression[] = []): Operation {
    return { kind: 'operation', name, operands, start, end: this.position };
  }

  fail(expected: string): never {
    const { kind, key } = this.peek();
    if (kind === 'end') throw createRefusal(`The SQL ends too early: expected ${expected}.`);
    const near = createExcerpt(
      render(this.tokens, { start: this.position, end: this.position + 12 }),
    );
    const reason = reasonByKey.get(key) ?? 'This syntax is wrong or not supported.';
    throw createRefusal(`${reason} Expected ${expected} near: ${near}`);
  }
}

export function checkDepth(depth: number): void {
  if (depth > limits.depth) {
    throw createRefusal(
      `The query nests more than ${limits.depth} levels deep. Flatten it with CTEs.`,
    );
  }
}

function matchParentheses(tokens: Token[]): Map<number, number> {
  const closers = new Map<number, number>();
  const open: number[] = [];
  tokens.forEach(({ key }, index) => {
    if (key === '(') checkDepth(open.push(index));
    if (key === ')') closers.set(open.pop() ?? -1, index);
  });
  return closers;
}
