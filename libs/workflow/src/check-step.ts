import type { Condition, Scalar } from '@tallybus/contracts/report-definition';
import type { Path, StepOf, WorkflowStep } from '@tallybus/contracts/workflow/definition';
import type { Fields } from '@tallybus/contracts/workflow/fields';
import { getExpectation, readField } from './field-values.ts';
import { type Output, returnsRows } from './outputs.ts';
import { type ReportProblem, type Scope, scalarTypes } from './scope.ts';
import { findReferences, getSoleReference } from './template.ts';

const quotedOrComment = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|-- .*|\/\*[\s\S]*?\*\//g;

/** Checks a step's own fields, and its use of what came before it. */
export function checkStep(step: WorkflowStep, scope: Scope): void {
  switch (step.kind) {
    case 'extract':
      checkFields(['fields'], step.fields, 'error', scope.reportProblem);
      scope.template(['text'], step.text, [...scalarTypes, 'table']);
      return;
    case 'report':
      checkReport(step, scope);
      return;
    case 'sql':
      checkSql(step, scope);
      return;
    case 'knowledge':
      scope.template(['query'], step.query);
      return;
    case 'tool':
      scope.template(['arguments'], step.arguments);
      return;
    case 'subagent':
      scope.template(['task'], step.task, [...scalarTypes, 'table']);
      return;
    case 'branch':
      for (const [index, { when }] of step.cases.entries()) {
        for (const [reference, condition] of Object.entries(when)) {
          checkCondition(['cases', index, 'when', reference], reference, condition, scope);
        }
      }
      return;
    case 'chart':
      checkChart(step, scope);
      return;
    case 'approval':
      scope.template([], { title: step.title, details: step.details });
      return;
    case 'answer':
      scope.template(['text'], step.text);
      return;
    case 'read':
      return;
  }
}

export function checkFields(
  at: Path,
  fields: Fields,
  reserved: string,
  reportProblem: ReportProblem,
): void {
  for (const [name, field] of Object.entries(fields)) {
    if (name === reserved) reportProblem([...at, name], `The name "${name}" is reserved.`);
    if (field.options && field.type !== 'text') {
      reportProblem([...at, name, 'options'], 'Only a text has options.');
    } else if (field.default !== undefined && readField(field, field.default) === undefined) {
      reportProblem([...at, name, 'default'], `The default must be ${getExpectation(field)}.`);
    }
  }
}

function checkReport(step: StepOf<'report'>, scope: Scope): void {
  const { from, report, metrics, dimensions, period, filters, order, top, compare } = step;
  if (from) {
    const source = scope.step(['from'], from);
    if (source && source.kind !== 'read')
      scope.reportProblem(['from'], `"${from}" is no read step.`);
    if (report ?? metrics ?? dimensions ?? period ?? filters ?? order ?? top ?? compare) {
      scope.reportProblem(
        ['from'],
        'A request that was read runs as it is: give no other part of one.',
      );
    }
  } else if (!report) scope.reportProblem(['report'], 'Name a report, or a read step in "from".');
  scope.template([], { metrics, dimensions, order }, ['text']);
  scope.template(['period'], period, ['text', 'date']);
  scope.template(['filters'], filters);
  scope.template(['top'], top, ['number']);
  if (typeof top === 'string' && !getSoleReference(top)) {
    scope.reportProblem(['top'], 'Give a number, or a reference to one.');
  }
}

function checkSql({ sql }: StepOf<'sql'>, scope: Scope): void {
  scope.template(['sql'], sql);
  const [quoted] = (sql.match(quotedOrComment) ?? []).flatMap(findReferences);
  if (quoted) {
    const advice = 'It is a parameter: write it bare, and join texts with CONCAT.';
    scope.reportProblem(['sql'], `{{${quoted}}} stands in quotes or a comment. ${advice}`);
  }
}

function checkChart({ of, chart }: StepOf<'chart'>, scope: Scope): void {
  const source = scope.step(['of'], of);
  if (source && !returnsRows(source)) scope.reportProblem(['of'], `"${of}" gives no rows to draw.`);
  else if (source && source.kind !== 'report' && !(chart?.type && chart.y)) {
    scope.reportProblem(['chart'], 'Give the type and the columns: only a report can choose them.');
  }
  scope.template(['chart'], chart);
}

function checkCondition(path: Path, reference: string, condition: Condition, scope: Scope): void {
  const output = scope.reference(path, reference);
  if (!output) return;
  for (const [test, operands] of getComparisons(condition)) {
    const orders = test !== 'is' && test !== 'not';
    if (orders && (output.type === 'text' || output.type === 'boolean')) {
      scope.reportProblem(
        path,
        `${reference} is of type ${output.type}, which "${test}" cannot order.`,
      );
    } else for (const operand of operands) checkOperand(path, output, operand, scope);
  }
}

function checkOperand(path: Path, { type, options }: Output, operand: unknown, scope: Scope): void {
  const isTyped = type !== 'unknown' && type !== 'table';
  if (typeof operand === 'string' && operand.includes('{{')) {
    scope.template(path, operand, isTyped ? [type] : scalarTypes);
  } else if (isTyped && operand !== null) {
    const value = readField({ type, options }, operand);
    if (value !== undefined && (!options || value === String(operand))) return;
    scope.reportProblem(
      path,
      `Compare it with ${getExpectation({ type, options })}, not ${operand}.`,
    );
  }
}

export type Test = 'is' | 'not' | 'gt' | 'gte' | 'lt' | 'lte';

/** A condition's comparisons, each with the values that it compares with. */
export function getComparisons(condition: Condition): [Test, (Scalar | null)[]][] {
  const isShort = typeof condition !== 'object' || condition === null || Array.isArray(condition);
  const tests = Object.entries(isShort ? { is: condition } : condition);
  return tests.map(([test, operands]) => [test as Test, [operands].flat()]);
}
