import { createContext, createElement, Fragment, type ReactNode, use } from 'react';
import classes from './markdown.module.css';
import { useTexts } from './texts.ts';

/** The passages that the text may cite by number, and how to open one. */
export const CitationContext = createContext<
  { numbers: number[]; open(number: number): void } | undefined
>(undefined);

const citation = /([[【]\d{1,2}(?:[,，、] ?\d{1,2})*[\]】])/;

/** Plain text, in which `[1]` and `[1, 2]` become buttons if there are such passages. */
export function CitedText({ text }: { text: string }): ReactNode {
  const t = useTexts();
  const citable = use(CitationContext);
  if (!citable) return text;
  const pieces = text.split(citation).map((piece, index) => {
    const numbers = index % 2 === 1 ? (piece.match(/\d+/g) ?? []).map(Number) : undefined;
    if (!numbers?.every((number) => citable.numbers.includes(number))) return piece;
    return [...new Set(numbers)].map((number) => (
      <button
        key={number}
        type="button"
        className={classes.citation}
        aria-label={t.source(number)}
        onClick={() => citable.open(number)}
      >
        {number}
      </button>
    ));
  });
  return createElement(Fragment, null, ...pieces);
}
