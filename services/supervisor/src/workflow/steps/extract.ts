import { toFailure } from '@tallybus/contracts/errors';
import type { StepOf } from '@tallybus/contracts/workflow/definition';
import type { Fields } from '@tallybus/contracts/workflow/fields';
import { coerceValue, getExpectation, readFields } from '@tallybus/workflow/field-values';
import { z } from 'zod';
import { failed, type Step } from '../../run/step.ts';
import { runToolLoop } from '../../subagents/tool-loop.ts';
import { defineTool } from '../../tools/tool.ts';
import { type Done, done, type Flow } from '../flow.ts';
import { fieldOutputs, unusable } from '../value.ts';

const role = `You fill in a form from a text, through submit. Leave out a field that the text does \
not give. If it gives a value that is not allowed, submit that value: never choose another.`;

export function extractStep(
  step: Step,
  { fields, text }: StepOf<'extract'>,
  flow: Flow,
): Promise<Done> {
  const submit = defineTool('submit', 'Hands in the form, and ends your task.', getForm(fields));
  return runToolLoop(step, {
    role,
    task: text
      ? `Fill in the form from this text: ${flow.prompt(text)}`
      : 'Fill in the form from that message.',
    tools: [submit.with(async (form) => accept(fields, new Map(Object.entries(form))))],
    onText: (reason) => failed(toFailure(unusable(`The fields were not read. ${reason}`))),
  });
}

/** Nothing is required of the model, which would otherwise invent what the text leaves out. */
function getForm(fields: Fields): z.ZodObject {
  const entries = Object.entries(fields).map(([name, field]) => {
    const description = [field.label, field.description, getExpectation(field)].filter(Boolean);
    // A number is asked for as a string, since JSON would round a long one.
    const type = field.type === 'boolean' ? 'boolean' : 'string';
    return [
      name,
      z
        .unknown()
        .meta({ type, description: description.join('; ') })
        .optional(),
    ];
  });
  return z.strictObject(Object.fromEntries(entries));
}

/** A slip of format goes back for repair. A missing or unlisted value is the text's own fault. */
function accept(fields: Fields, given: Map<string, unknown>): Done {
  for (const [name, field] of Object.entries(fields)) {
    if (given.get(name) === undefined || coerceValue(field.type, given.get(name)) !== undefined)
      continue;
    throw unusable(`${name} must be ${getExpectation(field)}.`);
  }
  try {
    return done({ outputs: fieldOutputs(fields, readFields(fields, given)) });
  } catch (error) {
    return failed(toFailure(error));
  }
}
