import type { Path, WorkflowStep } from '@tallybus/contracts/workflow/definition';

export const end = 'end';

export interface Edge {
  to: string;
  /** The field of the step that makes it. */
  path: Path;
  onFailure?: boolean;
}

/** Returns the id of the step that follows a successful `step` when no branch case matches. */
export function getNextStepId(steps: WorkflowStep[], step: WorkflowStep): string {
  const below = step.kind === 'answer' ? undefined : steps[steps.indexOf(step) + 1];
  return step.next ?? below?.id ?? end;
}

export function getEdges(steps: WorkflowStep[], step: WorkflowStep): Edge[] {
  const cases = step.kind === 'branch' ? step.cases : [];
  return [
    ...cases.map(({ next }, index) => ({ to: next, path: ['cases', index, 'next'] })),
    { to: getNextStepId(steps, step), path: ['next'] },
    ...(step.onFailure ? [{ to: step.onFailure, path: ['onFailure'], onFailure: true }] : []),
  ];
}

export interface Traversal {
  /** The reachable steps in topological order. */
  order: WorkflowStep[];
  cycles: { step: WorkflowStep; edge: Edge; through: string[] }[];
}

export function traverseGraph(steps: WorkflowStep[]): Traversal {
  const found: Traversal = { order: [], cycles: [] };
  const visit = (step: WorkflowStep, before: string[]): void => {
    const visitedIds = [...before, step.id];
    for (const edge of getEdges(steps, step)) {
      const next = steps.find(({ id }) => id === edge.to);
      if (visitedIds.includes(edge.to)) {
        const through = [...visitedIds.slice(visitedIds.indexOf(edge.to)), edge.to];
        found.cycles.push({ step, edge, through });
      } else if (next && !found.order.includes(next)) visit(next, visitedIds);
    }
    found.order.unshift(step);
  };
  if (steps[0]) visit(steps[0], []);
  return found;
}

/** Maps a step id to its status on every path to a given step. */
export type GuaranteedSteps = Map<string, 'succeeded' | 'failed'>;

/** Returns the guaranteed statuses at the start of each step. `order` must be topological. */
export function findGuaranteedSteps(
  steps: WorkflowStep[],
  order: WorkflowStep[],
): Map<string, GuaranteedSteps> {
  const before = new Map<string, GuaranteedSteps>();
  for (const step of order) {
    for (const { to, onFailure } of getEdges(steps, step)) {
      const along = new Map(before.get(step.id)).set(step.id, onFailure ? 'failed' : 'succeeded');
      const shared = [...(before.get(to) ?? along)].filter(([id, how]) => along.get(id) === how);
      before.set(to, new Map(shared));
    }
  }
  return before;
}
