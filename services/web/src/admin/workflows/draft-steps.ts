import type { WorkflowStep } from '@tallybus/contracts/workflow/definition';

const asRecord = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && !Array.isArray(value) ? { ...value } : {};
const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const asText = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : undefined;

/** As much of each step as a picture needs, from a definition that may be half typed. */
export function sketchSteps(definition: unknown): WorkflowStep[] {
  return asList(asRecord(definition).steps)
    .map(asRecord)
    .map((step) => ({
      id: asText(step.id) ?? '?',
      kind: asText(step.kind) ?? '?',
      label: asText(step.label),
      next: asText(step.next),
      onFailure: asText(step.onFailure),
      cases: asList(step.cases)
        .map(asRecord)
        .map(({ when, next }) => ({ when: asRecord(when), next: asText(next) })),
    })) as WorkflowStep[];
}

const starts = {
  read: {},
  report: { report: '', metrics: [] },
  sql: { sql: 'SELECT 1 AS n' },
  chart: { of: '' },
  branch: { cases: [{ when: {}, next: 'end' }] },
  answer: { text: '' },
  extract: { fields: { region: { type: 'text' } } },
  knowledge: {},
  tool: { tool: '', arguments: {} },
  subagent: { agent: 'ChitChatAgent', task: '' },
  approval: { title: '' },
} satisfies Record<WorkflowStep['kind'], object>;

/** The definition with one more step at its end, which has the fields that its kind needs. */
export function withStep(definition: unknown, kind: WorkflowStep['kind']): object {
  const whole = asRecord(definition);
  const steps = sketchSteps(whole);
  let id: string = kind;
  for (let count = 2; steps.some((step) => step.id === id); count++) id = `${kind}${count}`;
  const last = (...kinds: string[]) => steps.findLast((step) => kinds.includes(step.kind))?.id;
  const [read, rows] = [last('read'), last('report', 'sql')];
  const fitted = {
    report: read && { from: read },
    chart: rows && { of: rows },
    branch: rows && { cases: [{ when: { [`${rows}.empty`]: true }, next: 'end' }] },
  }[kind as string];
  return { ...whole, steps: [...asList(whole.steps), { id, kind, ...(fitted || starts[kind]) }] };
}
