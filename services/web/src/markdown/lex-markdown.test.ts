import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { lexMarkdown } from './lex-markdown.ts';

/** The visible text, with each styled span in a tag of its type. */
function renderTokens(tokens): string {
  return tokens
    .map(({ type, text = '', tokens: children, items }) => {
      const content = (children ?? items) ? renderTokens(children ?? items) : text;
      return ['paragraph', 'text', 'escape'].includes(type) ? content : `<${type}>${content}</>`;
    })
    .join('');
}
const render = (text) => renderTokens(lexMarkdown(text));

test.each([
  '每天 3~5 单，周末 1~2 单',
  '4,100*2 to 3*4',
  '10%~20%，约~5万~8万',
  '2**8 and 3**2',
  '138****5678, 139****1234',
  '(1+2)*3 or 15%*$40, 单价*数量',
  'COUNT(*) / COUNT(*)',
  '>100 orders',
  '>= 5',
  '[1]: 4,100',
  'See [1](2024)',
])('%s is shown as written', (text) => {
  expect(render(text)).toBe(text);
});

test.each([
  ['共**3**单，**3*4** *5* ~~6~~', '共<strong>3</>单，<strong>3*4</> <em>5</> <del>6</>'],
  ['**合计：**9600', '<strong>合计：</>9600'],
  ['`3*4~5` 3\\*4 1\\~2', '<codespan>3*4~5</> 3*4 1~2'],
  ['~~~\n>1*2\n~~~', '<code>>1*2</>'],
  ['> Note', '<blockquote>Note</>'],
  ['- >5', '<list><list_item>>5</></>'],
  ['| a |\n|---|\n| 1 | 2 |', '<code>| a |\n|---|\n| 1 | 2 |</>'],
])('%j keeps its markup and its digits', (text, expected) => {
  expect(render(text)).toBe(expected);
});

test('any formula of numbers is shown as written', async () => {
  const number = fc.constantFrom('3', '4,100', '0.5', '20');
  const operator = fc.constantFrom(
    '*',
    '**',
    '~',
    '~~',
    '_',
    ' * ',
    ' *',
    '* ',
    '%*',
    '*-',
    '单~',
    ' ',
  );
  const property = fc.property(fc.array(fc.tuple(number, operator)), number, (terms, last) => {
    const text = terms.flat().join('') + last;
    expect(render(text)).toBe(text);
  });
  await fc.assert(property, { seed: 1 });
});
