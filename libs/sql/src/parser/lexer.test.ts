import { TallybusError } from '@tallybus/contracts/errors';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { quoteIdentifier, quoteLiteral } from '../dialects/quoting.ts';
import { tokenize } from './lexer.ts';
import { render } from './tokens.ts';

const unit = fc.constantFrom(...'\'"`\\-#/*!$.:?<>= \n\r1exb_华', '--', '/*', '*/', '/**/', "'a'");
const text = fc.string({ unit, maxLength: 8 });

describe.each(['mysql', 'postgres'] as const)('on %s', (dialect) => {
  const texts = (sql: string) => tokenize(sql, dialect).map((token) => token.text);

  it('sends the server text that splits into the tokens that were checked', async () => {
    let read = 0;
    const property = fc.property(text, (sql) => {
      let tokens: ReturnType<typeof tokenize>;
      try {
        tokens = tokenize(sql, dialect);
      } catch (error) {
        expect(error).toBeInstanceOf(TallybusError);
        return;
      }
      read++;
      expect(texts(render(tokens, { start: 0, end: tokens.length }))).toEqual(texts(sql));
    });
    await fc.assert(property, { seed: 1, numRuns: 5000 });
    expect(read).toBeGreaterThan(1000);
  });

  it('reads any quoted value or name as one token', async () => {
    const property = fc.property(text, (value) => {
      const quoted = [quoteLiteral(value, dialect), quoteIdentifier(value, dialect)];
      expect(texts(quoted.join(' '))).toEqual(quoted);
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
