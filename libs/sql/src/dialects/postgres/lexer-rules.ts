import { bitString, space, userAttribute } from '../common.ts';
import type { LexerRule } from '../definition.ts';

export const postgresRules: LexerRule[] = [
  space,
  { kind: 'word', pattern: /(?![xbe]'|u&['"])[a-z_\u0080-\uffff][\w$\u0080-\uffff]*/iy },
  { kind: 'comment', pattern: /--[^\n\r]*/y },
  { kind: 'number', pattern: /(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?(?![\w$.\u0080-\uffff])/iy },
  userAttribute,
  {
    kind: 'symbol',
    pattern: /::|->>?|#>>?|@>|<@|@@|\?[|&]|!?~~?\*?|<<|>>|<=|>=|<>|!=|=>|&&|\|\|/y,
  },
  { kind: 'symbol', pattern: /\/(?!\*)|[-+*%=<>^&|#(),.;:[\]]/y },
  { kind: 'quoted', pattern: /"(?:[^"]|"")*"/y },
  { kind: 'string', pattern: /'(?:[^']|'')*'|e'(?:[^'\\]|\\[\s\S]|'')*'/iy },
  bitString,
  { kind: 'placeholder', pattern: /\?/y },
];
