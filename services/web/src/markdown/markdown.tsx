import type { MarkedToken, Token, Tokens } from 'marked';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { CodeBlock } from './code-block.tsx';
import { decodeEntities, isSafeLink } from './inline-text.ts';
import { lexMarkdown } from './lex-markdown.ts';
import classes from './markdown.module.css';
import { NumberedText, removeNumberTags } from './numbered-text.tsx';

/**
 * Builds elements and never HTML, so whatever a model writes stays text. That includes an
 * `echarts` block: only a chart that was bound to a result is ever drawn.
 */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const blocks = lexMarkdown(text).map((token) => createElement(Block, { token }));
  return createElement('div', { className: classes.prose }, ...blocks);
});

/** While text streams in, only its last block is built again. */
const Block = memo(
  ({ token }: { token: Token }): ReactNode => show(token),
  (before, now) => before.token.raw === now.token.raw,
);

/** Passed as separate arguments, children need no keys. */
function showAll(tokens: Token[] = []): ReactNode {
  return createElement(Fragment, null, ...tokens.map(show));
}

function show(anyToken: Token): ReactNode {
  const token = anyToken as MarkedToken;
  switch (token.type) {
    case 'text':
      return token.tokens ? (
        showAll(token.tokens)
      ) : (
        <NumberedText text={decodeEntities(token.text)} />
      );
    case 'escape':
      return token.text;
    case 'html':
      return /^<br\s*\/?>$/i.test(token.text) ? <br /> : removeNumberTags(token.text);
    case 'paragraph':
      return <p>{showAll(token.tokens)}</p>;
    case 'heading':
      return createElement(`h${Math.min(token.depth + 1, 4)}`, null, showAll(token.tokens));
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return createElement(token.type, null, showAll(token.tokens));
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'codespan':
      return <code>{removeNumberTags(token.text)}</code>;
    case 'code':
      return <CodeBlock code={removeNumberTags(token.text)} language={token.lang} />;
    case 'list':
      return createElement(token.ordered ? 'ol' : 'ul', null, showAll(token.items));
    case 'list_item':
      // The browser would renumber tied ranks, or years.
      return <li value={/^\s*(\d+)/.exec(token.raw)?.[1]}>{showAll(token.tokens)}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return showTable(token);
    case 'link':
      return showLink(token.href, showAll(token.tokens));
    // Loading it would hand its address, and any data in that, to another host.
    case 'image':
      return showLink(token.href, removeNumberTags(token.text) || token.href);
    case 'space':
    case 'def':
      return null;
  }
}

function showLink(href: string, label: ReactNode): ReactNode {
  if (!isSafeLink(href)) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function showTable({ header, rows }: Tokens.Table): ReactNode {
  const showRow = (cells: Tokens.TableCell[]): ReactNode =>
    createElement(
      'tr',
      null,
      ...cells.map(({ header, align, tokens }) =>
        createElement(
          header ? 'th' : 'td',
          { style: { textAlign: align ?? 'left' } },
          showAll(tokens),
        ),
      ),
    );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className={classes.table} tabIndex={0}>
      <table>
        <thead>{showRow(header)}</thead>
        {createElement('tbody', null, ...rows.map(showRow))}
      </table>
    </div>
  );
}
