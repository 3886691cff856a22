import { graphlib, layout } from '@dagrejs/dagre';
import type { WorkflowStep } from '@tallybus/contracts/workflow/definition';
import { end, getEdges } from '@tallybus/workflow/graph';

interface Point {
  x: number;
  y: number;
}

/** Placed by its centre. */
export interface Box extends Point {
  width: number;
  height: number;
}

interface Arrow extends Partial<Box> {
  key: string;
  points: Point[];
  text: string;
  onFailure?: boolean;
}

export interface Picture {
  width: number;
  height: number;
  /** One for each step, in order. */
  boxes: Box[];
  /** Absent if no step leads there. */
  end?: Box;
  arrows: Arrow[];
}

export function shorten(text: string, columns: number): string {
  const letters = [...text];
  if (getColumns(text) <= columns) return text;
  while (getColumns(letters.join('')) >= columns) letters.pop();
  return `${letters.join('')}…`;
}

/** A Chinese character is about as wide as two Latin ones. */
function getColumns(text: string): number {
  return text.length + (text.match(/[\u2e80-\uffff]/g)?.length ?? 0);
}

function conditionText(when: unknown): string {
  const tests = Object.entries(when ?? {}).map(([name, test]) =>
    test === true ? name : `${name} ${JSON.stringify(test).replace(/["{}]/g, '')}`,
  );
  return shorten(tests.join(', '), 22);
}

export function layOut(
  steps: WorkflowStep[],
  words: { otherwise: string; onFailure: string },
): Picture {
  const graph = new graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 10, edgesep: 10, ranksep: 34, marginx: 6, marginy: 6 });
  // Keyed by place, since two steps may share an id while they are being typed.
  for (const index of steps.keys()) graph.setNode(String(index), { width: 128, height: 46 });
  for (const [index, step] of steps.entries()) {
    for (const [order, { to, onFailure }] of getEdges(steps, step).entries()) {
      const target = to === end ? end : String(steps.findIndex(({ id }) => id === to));
      if (target === end) graph.setNode(end, { width: 56, height: 26 });
      if (!graph.hasNode(target)) continue;
      const branch =
        step.kind === 'branch' &&
        (step.cases[order] ? conditionText(step.cases[order].when) : words.otherwise);
      const text = onFailure ? words.onFailure : branch || '';
      const key = `${index}.${order}`;
      const size = text && { width: getColumns(text) * 6, height: 14, labelpos: 'c' };
      graph.setEdge(String(index), target, { key, text, onFailure, ...size }, key);
    }
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: steps.map((_step, index) => graph.node(String(index))),
    end: graph.node(end),
    arrows: graph.edges().map((edge) => graph.edge(edge)),
  };
}

/** A line through the points, with its corners rounded. */
export function pathThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const next = points[index + 1];
      if (index === 0 || !next) return `${index === 0 ? 'M' : 'L'}${x} ${y}`;
      return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
    })
    .join('');
}
