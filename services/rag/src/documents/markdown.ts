import { Marked, type TokenizerObject } from 'marked';
import type { Block } from './block.ts';
import { readHtml } from './html.ts';
import { tidy } from './tidy.ts';

/** As Markdown, its closing line would make it a heading. */
const frontMatter = /^---\n(\w[\w-]*:.*?)\n---(?:\n|$)/s;

const formatting = `a b blockquote br center code dd del details div dl dt em figcaption figure font
  h[1-6] hr i img ins kbd li mark ol p picture pre s section small source span strong sub summary
  sup table tbody td tfoot th thead tr u ul`.replace(/\s+/g, '|');
const markup = new RegExp(
  String.raw`^ {0,3}<(?:!--|/?(?:${formatting})(?:(?: open)?\s*/?>|\s[^<>=]*=))`,
  'i',
);
const program = /^ {0,3}<(script|style)\b.*?<\/\1>/is;
const linkTarget = /^ {0,3}\[[^\]^]+\]:\s*<?(?:\w+:|[\w.-]*[./#][a-z/])/i;

/** `false` has marked read the markup as usual; `undefined` leaves it as text. */
function markupIf(isMeant: boolean): false | undefined {
  return isMeant ? false : undefined;
}

/** Writers seldom escape what only looks like markup, and reading it as such would lose it. */
const tokenizer: TokenizerObject = {
  // 3~5 days
  del: (source) => markupIf(source.startsWith('~~')),
  // 20*30*40
  emStrong: (_source, _masked, before = '') => markupIf(!/[a-z\d*]/i.test(before)),
  // List<String>
  tag: (source) => markupIf(markup.test(source)),
  html: (source) => markupIf(markup.test(source) || program.test(source)),
  // [^1]: Untaxed
  def: (source) => markupIf(linkTarget.test(source)),
};

/** The separator is looked for first, because it may itself be markup, such as `---`. */
export function readMarkdown(markdown: string, separator?: string): Block[] {
  const text = tidy(markdown).replace(frontMatter, (_, fields) => `~~~\n${fields}\n~~~\n`);
  const marked = new Marked({ tokenizer, breaks: separator === '\n' });
  const read = (part: string): Block[] => readHtml(marked.parse(part, { async: false }));
  if (!separator?.trim()) return read(text);
  const cut: Block = { kind: 'prose', text: separator };
  return text.split(separator).flatMap((part) => [cut, ...read(part)]);
}
