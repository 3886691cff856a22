/** What has been measured, by subject and measure. Each figure is printed as it comes. */
export class Figures {
  readonly #values = new Map<string, number>();

  record(subject: string, measure: string, value: number, detail = ''): void {
    this.#values.set(`${subject}: ${measure}`, value);
    const line = `${subject.padEnd(29)}${measure.padEnd(44)}${format(value).padStart(7)}  ${detail}`;
    console.log(line.trimEnd());
  }

  /** NaN if its section was not run, and so is whatever is computed from it. */
  get(subject: string, measure: string): number {
    return this.#values.get(`${subject}: ${measure}`) ?? Number.NaN;
  }
}

export function format(value: number): string {
  return value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);
}

export function listParts(parts: Record<string, number>): string {
  return Object.entries(parts)
    .map(([name, value]) => `${name} ${format(value)}`)
    .join(', ');
}
