import { createWordSet } from '../../dialects/word-set.ts';
import type { Column, Expression, Operation, Query } from '../../parser/syntax.ts';
import type { Token } from '../../parser/tokens.ts';
import type { ValueKind } from './relation.ts';

export interface ExpressionContext {
  tokens: Token[];
  classifyColumn(column: Column): ValueKind;
  classifySubquery(query: Query): ValueKind;
  /** Whether each group holds at most one value of `column`, an additive one. */
  hasOneValuePerGroup(column: Column): boolean;
}

export const aggregates =
  createWordSet(`sum count avg min max std stddev stddev_pop stddev_samp variance var_pop
  var_samp median mode percentile_cont percentile_disc corr covar_pop covar_samp any_value bit_and
  bit_or bit_xor bool_and bool_or every group_concat string_agg array_agg`);
/** They change the type or the precision of their first argument, and not its meaning. */
const conversions = createWordSet('round trunc truncate convert');

export function containsAggregate(node: Expression): boolean {
  if (node.kind !== 'operation') return false;
  return aggregates.has(node.name) || node.operands.some(containsAggregate);
}

export function classifyExpression(node: Expression, context: ExpressionContext): ValueKind {
  if (node.kind === 'literal') return 'constant';
  if (node.kind === 'column') return context.classifyColumn(node);
  if (node.query) return context.classifySubquery(node.query);
  const { name, operands } = node;
  const { tokens } = context;
  if (name === 'over') return isGrandTotal(node, tokens) ? 'constant' : 'window';
  if (aggregates.has(name)) return classifyAggregate(node, context);

  const values = getValueOperands(node, tokens);
  const kinds = values.map((operand) => classifyExpression(operand, context));
  if (kinds.every((kind) => kind === 'constant')) {
    return values.length < operands.length && isConditional(node) ? 'stored' : 'constant';
  }
  if (name === 'arithmetic' || name === 'plus or minus') {
    return classifyArithmetic(operands, kinds, tokens);
  }
  const isLinear =
    isConditional(node) ||
    conversions.has(name) ||
    /^(coalesce|ifnull|nullif|cast to .*)$/.test(name) ||
    (name === 'unary' && tokens[skipParentheses(node, tokens)]?.key === '-');
  return isLinear
    ? combineTerms(kinds.filter((_, index) => !isZero(values[index])))
    : degrade(kinds);
}

function classifyAggregate(node: Operation, context: ExpressionContext): ValueKind {
  const { name, operands } = node;
  const [argument] = operands;
  if (name === 'max' && argument?.kind === 'column' && context.hasOneValuePerGroup(argument)) {
    return 'additive';
  }
  const isDistinct = context.tokens[skipParentheses(node, context.tokens) + 2]?.key === 'distinct';
  if (isDistinct || (name !== 'sum' && name !== 'count')) return 'nonadditive';
  if (name === 'count' || !argument) return 'additive';
  const kind = classifyExpression(argument, context);
  return kind === 'nonadditive' || kind === 'window' ? 'nonadditive' : 'additive';
}

/** `SUM(…) OVER ()`, but not `ROW_NUMBER() OVER ()`. */
function isGrandTotal(node: Operation, tokens: Token[]): boolean {
  const start = skipParentheses(node, tokens);
  const end = node.end - (start - node.start);
  return aggregates.has(tokens[start]?.key ?? '') && tokens[end - 2]?.key === '(';
}

/** The span of a parenthesized expression includes its parentheses. */
export function skipParentheses({ start }: Expression, tokens: Token[]): number {
  let index = start;
  while (tokens[index]?.key === '(') index++;
  return index;
}

function isConditional({ name }: Operation): boolean {
  return name === 'case' || name === 'if';
}

/** The operands that can become the value, without conditions and precisions. */
export function getValueOperands({ name, operands }: Operation, tokens: Token[]): Expression[] {
  if (name === 'if') return operands.slice(1);
  if (name === 'nullif' || conversions.has(name)) return operands.slice(0, 1);
  if (name !== 'case') return operands;
  return operands.filter(({ start }) => ['then', 'else'].includes(tokens[start - 1]?.key ?? ''));
}

function isZero(node: Expression | undefined): boolean {
  return node?.kind === 'literal' && /^(null|0*\.?0*)$/i.test(node.text);
}

/** The parser keeps arithmetic as a flat list, so the operators are read from the tokens. */
function classifyArithmetic(
  operands: Expression[],
  kinds: ValueKind[],
  tokens: Token[],
): ValueKind {
  const terms: { operator: string; kind: ValueKind }[][] = [];
  operands.forEach(({ start }, index) => {
    const operator = index === 0 ? '+' : (tokens[start - 1]?.key ?? '');
    const kind = kinds[index] ?? 'stored';
    if (operator === '+' || operator === '-') terms.push([{ operator: '*', kind }]);
    else terms.at(-1)?.push({ operator, kind });
  });
  return combineTerms(
    terms.map((factors) => {
      const variables = factors.filter(({ kind }) => kind !== 'constant');
      const [first] = variables;
      if (!first) return 'constant';
      const isScaled =
        variables.length === 1 &&
        first.operator === '*' &&
        factors.every(({ operator }) => operator === '*' || operator === '/');
      if (isScaled) return first.kind;
      return degrade(
        variables.map(({ operator, kind }) =>
          operator === '/' && kind === 'stored' ? 'quotient' : kind,
        ),
      );
    }),
  );
}

function combineTerms(kinds: ValueKind[]): ValueKind {
  return kinds.every((kind) => kind === 'additive') ? 'additive' : degrade(kinds);
}

/** The kind of an arbitrary function of operands of these kinds. */
function degrade(kinds: ValueKind[]): ValueKind {
  if (kinds.includes('window')) return 'window';
  if (kinds.includes('additive') || kinds.includes('nonadditive')) return 'nonadditive';
  return kinds.includes('quotient') ? 'quotient' : 'stored';
}
