import type { ProseNumber } from '@tallybus/contracts/prose-numbers';
import { createContext, createElement, Fragment, type ReactNode, use } from 'react';
import { CitedText } from './cited-text.tsx';
import classes from './markdown.module.css';
import { useTexts } from './texts.ts';

/** The numbers that `tagNumbers` was given, and how to show one's source. */
export const NumberContext = createContext<
  { numbers: ProseNumber[]; open(number: ProseNumber): void } | undefined
>(undefined);

const tag = /\uE000(\d+)\uE001([^\uE002]*)\uE002/g;

/** Markdown tokens have no offsets, so each number is enclosed in private-use characters with its index. */
export function tagNumbers(text: string, numbers: ProseNumber[]): string {
  const plain = text.replace(/[\uE000-\uE002]/g, '\uFFFD');
  let tagged = '';
  let copiedLength = 0;
  for (const [index, { offset, text: written, status, source }] of numbers.entries()) {
    const hasNoCell = status === 'verified' && !source?.cells.length;
    if (hasNoCell || !plain.startsWith(written, offset)) continue;
    tagged += `${plain.slice(copiedLength, offset)}\uE000${index}\uE001${written}\uE002`;
    copiedLength = offset + written.length;
  }
  return tagged + plain.slice(copiedLength);
}

export function removeNumberTags(text: string): string {
  return text.replace(tag, '$2');
}

/** Plain text, in which a verified number is a button and an unverified one is highlighted. */
export function NumberedText({ text }: { text: string }): ReactNode {
  const t = useTexts();
  const context = use(NumberContext);
  // Each tag adds two pieces: its index and its text.
  const pieces = text.split(tag).map((piece, index, all) => {
    if (index % 3 === 0) return createElement(CitedText, { text: piece });
    if (index % 3 === 1) return null;
    const number = context?.numbers[Number(all[index - 1])];
    if (!context || number?.text !== piece) return piece;
    if (number.status === 'unverified') {
      return createElement(
        'mark',
        { className: classes.unverifiedNumber, title: t.unverified },
        piece,
      );
    }
    const onClick = (): void => context.open(number);
    return createElement(
      'button',
      { type: 'button', className: classes.verifiedNumber, title: t.verified, onClick },
      piece,
    );
  });
  return createElement(Fragment, null, ...pieces);
}
