import { aggregates } from '@tallybus/sql/dialects/functions';
import type { Dialect } from '@tallybus/sql/dialects/quoting';
import { dialects } from '@tallybus/sql/dialects/registry';
import { tokenize } from '@tallybus/sql/parser/lexer';
import { parseExpression } from '@tallybus/sql/parser/parse-expression';
import type { Column, Expression, Operation } from '@tallybus/sql/parser/syntax';
import { TokenStream } from '@tallybus/sql/parser/token-stream';
import { append, render, replace, type Token } from '@tallybus/sql/parser/tokens';
import { type BoundColumn, createInvalidReportError } from './bound-report.ts';

/** A metric's SQL expression over the columns of one row. */
export interface BoundExpression {
  /** SQL text, with each column left for the statement to quote and qualify. */
  parts: (string | BoundColumn)[];
  /** The columns whose values are used as numbers. */
  numericOperands: BoundColumn[];
  /** A joined table's column whose value would be added once for each row of the report's table. */
  repeatedColumn: BoundColumn | undefined;
}

export interface ExpressionScope {
  dialect: Dialect;
  baseAlias: string;
  resolveColumn(path: string): BoundColumn;
}

/** Parses `sql` with the guard's grammar. Throws if it is not a function of one row's columns. */
export function bindExpression(sql: string, scope: ExpressionScope): BoundExpression {
  const stream = new TokenStream(tokenize(sql, scope.dialect), scope.dialect);
  const { tokens, analysis } = stream;
  if (tokens.some(({ kind }) => kind === 'placeholder')) {
    throw createInvalidReportError('expression cannot have a parameter.');
  }
  const root = parseExpression(stream);
  if (stream.peek().kind !== 'end') stream.fail('the end of the expression');
  if (analysis.selects.length > 0) {
    throw createInvalidReportError('expression cannot have a subquery. Add its table to joins.');
  }
  const operations = listOperations(root);
  if (operations.some(({ name }) => name === 'over' || aggregates.has(name))) {
    throw createInvalidReportError(
      'expression is evaluated for each row, so it cannot have an aggregate or window function. Use aggregate.',
    );
  }
  const columns = new Map(
    analysis.columns.map((node) => [
      node,
      scope.resolveColumn(node.table === undefined ? node.name : `${node.table}.${node.name}`),
    ]),
  );
  const tree = { tokens, columns, baseAlias: scope.baseAlias };
  const numericOperands = [root, ...operations.filter(isArithmetic).flatMap((it) => it.operands)]
    .flatMap((node) => listAlternatives(node, tokens))
    .flatMap((node) => (node.kind === 'column' ? listColumns(node, tree) : []));
  const repeatedColumn = findRepeatedColumn(root, tree);

  // No SQL text holds a NUL, so it can delimit the columns.
  const ordered = [...columns];
  for (const [index, [node]] of ordered.entries()) replace(tokens, node, `\0${index}\0`);
  for (const node of operations.filter(isArithmetic)) rewriteDivisions(node, tokens, scope.dialect);
  const parts = render(tokens, { start: 0, end: tokens.length })
    .split('\0')
    .map((part, index) => (index % 2 === 0 ? part : (ordered[Number(part)]?.[1] ?? '')));
  return { parts, numericOperands, repeatedColumn };
}

function listOperations(node: Expression): Operation[] {
  return node.kind === 'operation' ? [node, ...node.operands.flatMap(listOperations)] : [];
}

function isArithmetic({ name }: Operation): boolean {
  return name === 'arithmetic' || name === 'plus or minus';
}

/** Gives `/` one meaning on every server: it never truncates, and a zero divisor gives NULL. */
function rewriteDivisions(node: Operation, tokens: Token[], dialect: Dialect): void {
  const scale = dialects[dialect].reportSql.buildScalePrefix(1);
  for (const divisor of node.operands.slice(1)) {
    const operator = { start: divisor.start - 1, end: divisor.start };
    if (tokens[operator.start]?.key !== '/') continue;
    replace(tokens, operator, `${scale && `* ${scale}1 `}/ NULLIF(`);
    append(tokens, divisor, ', 0)');
  }
}

/** The expressions among which a conditional chooses its value, or else `node` itself. */
function listAlternatives(node: Expression, tokens: Token[]): Expression[] {
  if (node.kind !== 'operation') return [node];
  const isResult = ({ start }: Expression): boolean =>
    ['then', 'else'].includes(tokens[start - 1]?.key ?? '');
  const { name, operands } = node;
  let alternatives: Expression[];
  if (name === 'case') alternatives = operands.filter(isResult);
  else if (name === 'if') alternatives = operands.slice(1);
  else if (['coalesce', 'ifnull', 'greatest', 'least'].includes(name)) alternatives = operands;
  else return [node];
  return alternatives.flatMap((alternative) => listAlternatives(alternative, tokens));
}

interface Tree {
  tokens: Token[];
  columns: Map<Column, BoundColumn>;
  baseAlias: string;
}

/** `quantity * products.price` belongs to one row. `amount + orders.fee` repeats the fee. */
function findRepeatedColumn(root: Expression, tree: Tree): BoundColumn | undefined {
  for (const node of listAlternatives(root, tree.tokens)) {
    const terms = node.kind === 'operation' ? splitTerms(node, tree.tokens) : [[node]];
    for (const factors of terms) {
      const repeated = factors.map((factor) => findRepeatedInFactor(factor, tree));
      const hasRowFactor = factors.some(
        (factor, index) => !repeated[index] && listColumns(factor, tree).length > 0,
      );
      if (!hasRowFactor && repeated.some(Boolean)) return repeated.find(Boolean);
    }
  }
  return undefined;
}

function findRepeatedInFactor(node: Expression, tree: Tree): BoundColumn | undefined {
  if (node.kind === 'operation') return findRepeatedColumn(node, tree);
  return listColumns(node, tree).find(({ alias }) => alias !== tree.baseAlias);
}

function listColumns({ start, end }: Expression, { columns }: Tree): BoundColumn[] {
  return [...columns].flatMap(([node, column]) =>
    node.start >= start && node.end <= end ? column : [],
  );
}

/** The operands between each `+` or `-` and the next. A function's arguments form one term. */
function splitTerms(node: Operation, tokens: Token[]): Expression[][] {
  if (!isArithmetic(node)) return [node.operands];
  const terms: Expression[][] = [[]];
  for (const operand of node.operands) {
    if (operand !== node.operands[0] && ['+', '-'].includes(tokens[operand.start - 1]?.key ?? ''))
      terms.push([]);
    terms.at(-1)?.push(operand);
  }
  return terms;
}
