import { hash } from 'node:crypto';

/** A row count and a sum of row hashes. It ignores row order, which differs between servers. */
export class TableChecksum {
  #rowCount = 0;
  #sum = 0n;

  add(cells: unknown[]): void {
    this.#rowCount += 1;
    this.#sum = BigInt.asUintN(
      256,
      this.#sum + BigInt(`0x${hash('sha256', JSON.stringify(cells))}`),
    );
  }

  toString(): string {
    return `${this.#rowCount}:${this.#sum.toString(16)}`;
  }
}
