interface Edge {
  fromTable: string;
  toTable: string;
}

/** The edges inside a strongly connected component, by Kosaraju's algorithm, without recursion. */
export function findCyclicEdges<Item extends Edge>(edges: Item[]): Set<Item> {
  const outgoing = Map.groupBy(edges, ({ fromTable }) => fromTable);
  const incoming = Map.groupBy(edges, ({ toTable }) => toTable);
  const visited = new Set<string>();
  const postOrder: string[] = [];
  const stack = [...outgoing.keys()].map((table) => ({ table, isFinished: false }));
  for (let frame = stack.pop(); frame; frame = stack.pop()) {
    const { table, isFinished } = frame;
    if (isFinished) postOrder.push(table);
    if (visited.has(table)) continue;
    visited.add(table);
    stack.push({ table, isFinished: true });
    for (const { toTable } of outgoing.get(table) ?? []) {
      stack.push({ table: toTable, isFinished: false });
    }
  }

  const components = new Map<string, string>();
  for (const root of postOrder.toReversed()) {
    const members = [root];
    for (const table of members) {
      if (components.has(table)) continue;
      components.set(table, root);
      for (const { fromTable } of incoming.get(table) ?? []) members.push(fromTable);
    }
  }
  return new Set(
    edges.filter(({ fromTable, toTable }) => components.get(fromTable) === components.get(toTable)),
  );
}
