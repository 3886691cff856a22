/** Finds names in texts, in time that does not grow with the number of names. */
export class MentionIndex {
  readonly #names: Set<string>;
  readonly #lengths: Set<number>;

  constructor(names: string[]) {
    this.#names = new Set(names.map((name) => name.toLowerCase()));
    this.#lengths = new Set([...this.#names].map(({ length }) => length));
  }

  /** The lower-case names that the text holds other than as part of a longer Latin word. */
  findIn(text: string): string[] {
    if (this.#names.size === 0) return [];
    const folded = text.toLowerCase();
    const isWordCharacter = (index: number): boolean => /\w/.test(folded[index] ?? '');
    const found: string[] = [];
    for (let start = 0; start < folded.length; start++) {
      if (isWordCharacter(start - 1)) continue;
      for (const length of this.#lengths) {
        const name = folded.slice(start, start + length);
        if (this.#names.has(name) && !isWordCharacter(start + length)) found.push(name);
      }
    }
    return found;
  }
}
