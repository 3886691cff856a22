import { parse as parseForm } from 'node:querystring';
import { TallybusError } from '@tallybus/contracts/errors';
import type { App } from '../gateway.ts';

const maxNestingDepth = 64;

/** Schemas and JSON.stringify recurse, and would overflow the stack on a deeper value. */
function exceedsDepth(value: unknown, maxDepth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return maxDepth === 0 || Object.values(value).some((inner) => exceedsDepth(inner, maxDepth - 1));
}

export function registerBodyParsers(app: App): void {
  const asText = { parseAs: 'string' } as const;
  const parseJson = app.getDefaultJsonParser('error', 'error');

  app.addContentTypeParser<string>('application/json', asText, (request, text, done) => {
    // Many clients send this Content-Type even with an empty body.
    if (text === '') return done(null, undefined);
    return parseJson(request, text, (error, body) => {
      if (!exceedsDepth(body, maxNestingDepth)) return done(error, body);
      const message = `The body is nested more than ${maxNestingDepth} levels deep.`;
      return done(new TallybusError('invalid_request', message));
    });
  });

  // RuoYi's admin client sends an export's filters as a form.
  app.addContentTypeParser<string>('application/x-www-form-urlencoded', asText, (_, text, done) =>
    done(null, parseForm(text)),
  );
}
