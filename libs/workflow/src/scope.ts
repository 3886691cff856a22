import type {
  Path,
  WorkflowDefinition,
  WorkflowStep,
} from '@tallybus/contracts/workflow/definition';
import { quotingAdvice } from '@tallybus/contracts/workflow/definition';
import type { GuaranteedSteps } from './graph.ts';
import { getStepOutputs, type Output, type ValueType } from './outputs.ts';
import { findReferences, getSoleReference, hasBrokenReference } from './template.ts';

export type ReportProblem = (path: Path, message: string) => undefined;

export const scalarTypes: ValueType[] = ['text', 'number', 'date', 'boolean'];
const maxNestingDepth = 10;

/** The references visible to one step. Each method reports problems at `path`. */
export class Scope {
  readonly reportProblem: ReportProblem;
  readonly #definition: WorkflowDefinition;
  readonly #guaranteedSteps: GuaranteedSteps;

  constructor(
    definition: WorkflowDefinition,
    guaranteedSteps: GuaranteedSteps,
    reportProblem: ReportProblem,
  ) {
    this.#definition = definition;
    this.#guaranteedSteps = guaranteedSteps;
    this.reportProblem = reportProblem;
  }

  /** Returns step `id` if it has `expectedStatus` on every path to the current step. */
  step(path: Path, id: string, expectedStatus = 'succeeded'): WorkflowStep | undefined {
    const step = this.#definition.steps.find((one) => one.id === id);
    if (!step) return this.reportProblem(path, `There is no step "${id}".`);
    if (this.#guaranteedSteps.get(id) === expectedStatus) return step;
    if (expectedStatus === 'failed') {
      return this.reportProblem(
        path,
        `${id}.error exists only where "${id}" has certainly failed.`,
      );
    }
    const reason = 'it comes later, a branch can skip it, or a run can get here by its failure';
    return this.reportProblem(path, `"${id}" may have no result by now: ${reason}.`);
  }

  reference(path: Path, reference: string, allowed = scalarTypes): Output | undefined {
    const output = this.#resolveReference(path, reference);
    if (!output || output.type === 'unknown' || allowed.includes(output.type)) return output;
    return this.reportProblem(
      path,
      `${reference} is of type ${output.type}, but this takes ${allowed.join(' or ')}.`,
    );
  }

  /** A text with references, or any JSON that holds such texts. */
  template(path: Path, value: unknown, allowed = scalarTypes): void {
    if (path.length > maxNestingDepth) this.reportProblem(path, 'This is nested too deeply.');
    else if (typeof value === 'string') this.#checkText(path, value, allowed);
    else if (typeof value === 'object' && value !== null) {
      for (const [key, part] of Object.entries(value)) {
        if (part === null && key.startsWith('{')) this.reportProblem(path, quotingAdvice);
        this.template([...path, Array.isArray(value) ? Number(key) : key], part, allowed);
      }
    }
  }

  #checkText(path: Path, text: string, allowed: ValueType[]): void {
    if (hasBrokenReference(text)) {
      this.reportProblem(path, 'Write a reference as {{step.output}}. It can hold no expression.');
    }
    const inText = allowed.includes('table') || getSoleReference(text) ? allowed : scalarTypes;
    for (const reference of new Set(findReferences(text))) this.reference(path, reference, inText);
  }

  #resolveReference(path: Path, reference: string): Output | undefined {
    if (reference === 'question') return { type: 'text' };
    if (reference.startsWith('{'))
      return this.reportProblem(path, 'Write this one without braces.');
    const [id = '', name = '', ...parts] = reference.split('.');
    if (name === 'error' && id !== 'inputs') {
      return this.step(path, id, 'failed') && { type: 'text' };
    }
    const step = id === 'inputs' ? undefined : this.step(path, id);
    if (!step && id !== 'inputs') return undefined;
    const outputs = new Map<string, Output>(
      Object.entries(step ? getStepOutputs(step) : (this.#definition.inputs ?? {})),
    );
    const output = outputs.get(name);
    if (output && parts.length > 0 === Boolean(output.hasParts)) return output;
    const names = [...outputs].map(([known, { hasParts }]) => (hasParts ? `${known}.NAME` : known));
    return this.reportProblem(
      path,
      `There is no ${reference}. "${id}" has: ${names.join(', ') || 'nothing'}.`,
    );
  }
}
