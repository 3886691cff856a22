/** Whether one text starts with the other, or at most one edit in four characters separates them. */
export function mayBeMisspelling(text: string, stored: string): boolean {
  // Numbers and codes that differ by a digit are different values.
  if (/\d/.test(text)) return false;
  const [shorter = '', longer = ''] = [text, stored].sort((a, b) => a.length - b.length);
  if (shorter.length >= 3 && longer.startsWith(shorter)) return true;
  const maxEditCount = Math.min(2, Math.floor(longer.length / 4));
  return isWithinEdits(text, stored, maxEditCount);
}

/** An edit inserts, deletes or replaces a character, or transposes two. */
function isWithinEdits(left: string, right: string, maxEditCount: number): boolean {
  if (left === right) return true;
  if (maxEditCount === 0) return false;
  let index = 0;
  while (left[index] === right[index]) index++;
  const isTransposed = left[index] === right[index + 1] && left[index + 1] === right[index];
  const skips = [[1, 0], [0, 1], [1, 1], ...(isTransposed ? [[2, 2]] : [])];
  return skips.some(([leftSkip = 0, rightSkip = 0]) =>
    isWithinEdits(left.slice(index + leftSkip), right.slice(index + rightSkip), maxEditCount - 1),
  );
}
