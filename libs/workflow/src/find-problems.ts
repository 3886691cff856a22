import {
  maxSteps,
  type Path,
  type Problem,
  type WorkflowDefinition,
  type WorkflowStep,
  workflowDefinitionSchema,
} from '@tallybus/contracts/workflow/definition';
import { z } from 'zod';
import { type AgentResources, checkResources } from './check-resources.ts';
import { checkFields, checkStep } from './check-step.ts';
import { end, findGuaranteedSteps, getEdges, traverseGraph } from './graph.ts';
import { type ReportProblem, Scope } from './scope.ts';

/** Each job payload includes the definition. */
const maxDefinitionLength = 64_000;
const reservedIds = [end, 'inputs', 'question'];
const looseSteps = z.object({ steps: z.array(z.unknown()) });
const looseStep = z.object({ id: z.string() });

/** Everything that keeps a definition from being saved. Without `has`, its agent is not checked. */
export function findProblems(written: unknown, has?: AgentResources): Problem[] {
  const steps = looseSteps.safeParse(written).data?.steps ?? [];
  const problems: Problem[] = [];
  const reportProblem: ReportProblem = (path, message) => {
    const step = path[0] === 'steps' ? looseStep.safeParse(steps[Number(path[1])]).data : undefined;
    problems.push({ step: step?.id, path, message });
  };
  if (steps.length > maxSteps) {
    return [{ path: ['steps'], message: `A workflow may have up to ${maxSteps} steps.` }];
  }
  const { data, error } = workflowDefinitionSchema.safeParse(written);
  for (const { path, message } of error?.issues ?? []) reportProblem(path as Path, message);
  if (data) checkDefinition(data, has, reportProblem);
  if (problems.length === 0 && JSON.stringify(data).length > maxDefinitionLength) {
    reportProblem([], `A definition may be up to ${maxDefinitionLength} characters long.`);
  }
  return problems;
}

function checkDefinition(
  definition: WorkflowDefinition,
  has: AgentResources | undefined,
  reportProblem: ReportProblem,
): void {
  const { steps, inputs = {} } = definition;
  const createStepReporter = (step: WorkflowStep): ReportProblem => {
    return (path, message) => reportProblem(['steps', steps.indexOf(step), ...path], message);
  };
  checkFields(['inputs'], inputs, 'question', reportProblem);
  for (const step of steps) if (has) checkResources(step, has, createStepReporter(step));

  // Stop at the first failing stage: later stages would report only cascading errors.
  const linkProblems = steps.flatMap((step) =>
    findLinkProblems(steps, step).map(([path, message]) => createStepReporter(step)(path, message)),
  );
  if (linkProblems.length > 0) return;

  const { order, cycles } = traverseGraph(steps);
  for (const { step, edge, through } of cycles) {
    createStepReporter(step)(edge.path, `This makes a cycle: ${through.join(' → ')}.`);
  }
  if (cycles.length > 0) return;

  const guaranteedSteps = findGuaranteedSteps(steps, order);
  for (const step of steps) {
    const scope = new Scope(
      definition,
      guaranteedSteps.get(step.id) ?? new Map(),
      createStepReporter(step),
    );
    if (order.includes(step)) checkStep(step, scope);
    else
      scope.reportProblem(['id'], 'No step leads here. An answer ends a run unless it has "next".');
  }
}

function findLinkProblems(steps: WorkflowStep[], step: WorkflowStep): [Path, string][] {
  if (reservedIds.includes(step.id)) return [[['id'], `The id "${step.id}" is reserved.`]];
  if (steps.find(({ id }) => id === step.id) !== step) {
    return [[['id'], `Another step has the id "${step.id}".`]];
  }
  return getEdges(steps, step)
    .filter(({ to }) => to !== end && !steps.some(({ id }) => id === to))
    .map(({ path, to }) => [path, `There is no step "${to}".`]);
}
