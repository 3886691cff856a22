import { bitString, space, userAttribute } from '../common.ts';
import type { LexerRule } from '../definition.ts';

// Where the servers' own lexers have corners (`1.e(`, `1e1from`, `x'\'`, `U&"…"`, `$$`), no rule
// matches, so the text is refused rather than read in a way that the server might not share.
export const mysqlRules: LexerRule[] = [
  space,
  { kind: 'word', pattern: /(?![xb]')[a-z_\u0080-\uffff][\w$\u0080-\uffff]*/iy },
  { kind: 'comment', pattern: /(?:#|--(?![!-~\u0080-\uffff]))[^\n]*|\/\*(?![!+]|M!)[\s\S]*?\*\//y },
  { kind: 'number', pattern: /(?:0x[\da-fA-F]+|0b[01]+)(?![\w$.\u0080-\uffff])/y },
  {
    kind: 'number',
    pattern:
      /(?:\d+(?:\.\d*)?|(?<![\w$`\u0080-\uffff])\.\d+)(?:e[+-]?\d+)?(?![\w$.\u0080-\uffff])/iy,
  },
  { kind: 'symbol', pattern: /<=>|->>|->|<<|>>|<=|>=|<>|!=|&&|\|\||\/(?!\*)|[-+*%=<>!~^&|(),.;]/y },
  { kind: 'quoted', pattern: /`(?:[^`]|``)*`/y },
  { kind: 'string', pattern: /'(?:[^'\\]|\\[\s\S]|'')*'|"(?:[^"\\]|\\[\s\S]|"")*"/y },
  bitString,
  { kind: 'word', pattern: /\d+(?!e[+-]?\d)[a-z_$\u0080-\uffff][\w$\u0080-\uffff]*/iy },
  { kind: 'placeholder', pattern: /\?/y },
  userAttribute,
];
