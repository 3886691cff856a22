export interface Named {
  id: string;
  name: string;
}

type Picked<Item> = { found: Item; problem?: undefined } | { found?: undefined; problem: string };

/** Finds what a person means by a name, an id, or a name in other letter case, in that order. */
export function pickByName<Item extends Named>(
  items: Item[],
  wanted: string,
  kind: string,
): Picked<Item> {
  const readings = [
    items.filter(({ name }) => name === wanted),
    items.filter(({ id }) => id === wanted),
    items.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase()),
  ];
  const matches = readings.find(({ length }) => length > 0) ?? [];
  const [found, rival] = matches;
  if (found && !rival) return { found };
  const problem = rival ? `Several ${kind}s are named` : `There is no enabled ${kind}`;
  return { problem: `${problem} "${wanted}". Available: ${listNames(rival ? matches : items)}.` };
}

export function listNames(items: Named[]): string {
  return items.map(({ id, name }) => `${name} (id ${id})`).join(', ') || 'none';
}
