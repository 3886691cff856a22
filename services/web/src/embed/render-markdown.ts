import type { MarkedToken, Token, Tokens } from 'marked';
import { decodeEntities, isSafeLink } from '../markdown/inline-text.ts';
import { lexMarkdown } from '../markdown/lex-markdown.ts';
import { createElement } from './create-element.ts';

/** The DOM counterpart of the web app's `Markdown`, which would bring React into the host's page. */
export function renderMarkdown(text: string): HTMLElement {
  return createElement('div', {}, ...renderTokens(lexMarkdown(text)));
}

function renderTokens(tokens: Token[] = []): (Node | string)[] {
  return tokens.flatMap((token) => renderToken(token as MarkedToken));
}

function renderToken(token: MarkedToken): Node | string | (Node | string)[] {
  switch (token.type) {
    case 'text':
      return token.tokens ? renderTokens(token.tokens) : decodeEntities(token.text);
    case 'escape':
    case 'html':
      return token.text;
    case 'paragraph':
      return createElement('p', {}, ...renderTokens(token.tokens));
    case 'heading':
      return createElement('h3', {}, ...renderTokens(token.tokens));
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return createElement(token.type, {}, ...renderTokens(token.tokens));
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'codespan':
    case 'code':
      return createElement(token.type === 'code' ? 'pre' : 'code', {}, token.text);
    case 'list':
      return createElement(token.ordered ? 'ol' : 'ul', {}, ...renderTokens(token.items));
    case 'list_item': {
      const value = Number.parseInt(token.raw, 10) || 0;
      return createElement('li', { value }, ...renderTokens(token.tokens));
    }
    case 'checkbox':
      return token.raw;
    case 'table':
      return createElement('table', {}, ...[token.header, ...token.rows].map(renderTableRow));
    // An image becomes a link, because loading it would send its URL to another host.
    case 'link':
    case 'image': {
      const { href } = token;
      const label = token.type === 'link' ? renderTokens(token.tokens) : [token.text || href];
      const link = { href, title: href, target: '_blank', rel: 'noopener noreferrer' };
      return isSafeLink(href) ? createElement('a', link, ...label) : label;
    }
    case 'space':
    case 'def':
      return [];
  }
}

function renderTableRow(cells: Tokens.TableCell[]): HTMLElement {
  const renderCell = ({ header, tokens }: Tokens.TableCell): HTMLElement =>
    createElement(header ? 'th' : 'td', {}, ...renderTokens(tokens));
  return createElement('tr', {}, ...cells.map(renderCell));
}
