import { escapeMarkdown } from '@tallybus/answer/markdown';
import type { Passage } from '@tallybus/contracts/knowledge';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { ReportRequest } from '@tallybus/contracts/report-request';
import type { WorkflowSnapshot } from '@tallybus/contracts/workflow/runner';
import { fillTemplate, getSoleReference } from '@tallybus/workflow/template';
import { asData } from '../results/as-data.ts';
import type { StepOutcome } from '../run/step.ts';
import {
  fieldOutputs,
  type Outputs,
  toPlainValue,
  toValue,
  unusable,
  type Value,
} from './value.ts';

/** How a step of a workflow ended, and what it leaves for later ones. */
export interface Done extends StepOutcome {
  outputs?: Outputs;
  result?: ReportData;
  request?: ReportRequest;
  /** Where to go in place of the step's own `next`. */
  next?: string;
}

export function done(left: Partial<Done> = {}): Done {
  return { status: 'completed', report: () => '', ...left };
}

/** What a workflow's steps have given so far. A takeover rebuilds it by replaying them. */
export class Flow {
  readonly workflow: WorkflowSnapshot;
  readonly ended = new Map<string, Done>();
  /** From every knowledge step, in the order that numbers them. */
  readonly passages: Passage[] = [];
  readonly #question: string;

  constructor(workflow: WorkflowSnapshot, question: string) {
    this.workflow = workflow;
    this.#question = question;
    const outputs = fieldOutputs(workflow.definition.inputs ?? {}, workflow.inputs);
    this.ended.set('inputs', done({ outputs }));
  }

  value(reference: string): Value {
    if (reference === 'question') return toValue(this.#question);
    const [id = '', name = '', ...parts] = reference.split('.');
    const { error, outputs } = this.ended.get(id) ?? {};
    const value = error ? toValue(error.message) : outputs?.[name]?.(parts);
    if (value) return value;
    throw unusable(`${reference} has no value.`);
  }

  /** A template's value, which keeps its type if the template is one reference. */
  typed(template: string): Value {
    const reference = getSoleReference(template);
    return reference ? this.value(reference) : toValue(this.text(template));
  }

  text(template: string): string {
    return fillTemplate(template, (reference) => this.value(reference).text);
  }

  markdown(template: string): string {
    return fillTemplate(template, (reference) => escapeMarkdown(this.value(reference).text));
  }

  prompt(template: string): string {
    return fillTemplate(template, (reference) => {
      const { type, text } = this.value(reference);
      return type === 'text' && reference !== 'question' ? asData(reference, text) : text;
    });
  }

  /** Fills in the templates within any JSON. What rests on absent values alone is left out. */
  json(written: unknown, asPlain: (value: Value) => unknown = toPlainValue): unknown {
    if (typeof written === 'string') return asPlain(this.typed(written));
    if (typeof written !== 'object' || written === null) return written;
    const parts = Object.entries(written);
    const kept = parts
      .map(([key, part]) => [key, this.json(part, asPlain)])
      .filter(([, part]) => part !== undefined);
    if (kept.length === 0 && parts.length > 0) return undefined;
    return Array.isArray(written) ? kept.map(([, part]) => part) : Object.fromEntries(kept);
  }

  reportId(name: string): string {
    const report = this.workflow.reports.find((one) => one.name === name);
    if (report) return report.id;
    throw unusable(`The workflow's agent no longer has the report "${name}".`);
  }
}
