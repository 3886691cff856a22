import type { Passage } from '@tallybus/contracts/knowledge';

const maxPassages = 20;
const maxCharacters = 24_000;

/** Takes from the bases in turn, since their scores do not compare, and drops repeated text. */
export function mergePassages(rankings: Passage[][]): Passage[] {
  const inTurn = rankings
    .flatMap((passages) => passages.map((passage, place) => ({ passage, place })))
    .sort((a, b) => a.place - b.place);
  const kept = new Map<string, Passage>();
  let characters = 0;
  for (const { passage } of inTurn) {
    const { content } = passage;
    if (kept.has(content) || characters + content.length > maxCharacters) continue;
    kept.set(content, passage);
    characters += content.length;
    if (kept.size === maxPassages) break;
  }
  return [...kept.values()];
}
