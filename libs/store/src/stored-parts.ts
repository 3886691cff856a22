import type { AnswerPart } from '@tallybus/contracts/answer-parts';

/** Prose that the row's `answer` already holds, as a range of it in UTF-16 code units. */
interface TextRange {
  type: 'range';
  stepId: string;
  start: number;
  end: number;
}

/** Release 0.1.0 stored every text part in full. */
export type StoredPart = AnswerPart | TextRange;

export function encodeParts(parts: AnswerPart[], answer: string): StoredPart[] {
  let end = 0;
  return parts.map((part) => {
    if (part.type !== 'text') return part;
    const start = answer.indexOf(part.text, end);
    if (start === -1) return part;
    end = start + part.text.length;
    const { text: _text, ...fields } = part;
    return { ...fields, type: 'range', start, end };
  });
}

export function decodeParts(parts: StoredPart[], answer: string): AnswerPart[] {
  return parts.map((part) => {
    if (part.type !== 'range') return part;
    const { start, end, ...fields } = part;
    return { ...fields, type: 'text', text: answer.slice(start, end) };
  });
}
