import type { Expression, Operation } from '../../parser/syntax.ts';
import { getValueOperands, skipParentheses } from '../lineage/classify-expression.ts';
import { type BoundQuery, getOnlySelect } from './bound-query.ts';

/** `bigint` is apart from `integer` because its SUM is a decimal. */
export type ValueType = 'integer' | 'bigint' | 'number' | 'text' | 'date' | 'datetime' | 'interval';

const typePatterns: [RegExp, ValueType][] = [
  [/^(bigint|int8|signed|unsigned)\b/, 'bigint'],
  [/^((tiny|small|medium)?int(eger|[24])?)\b/, 'integer'],
  [/^(dec|numeric|double|float|real|money)/, 'number'],
  [/^((var|bp|n)?char|(tiny|medium|long|ci)?text|enum\()/, 'text'],
  [/^(datetime|timestamp)/, 'datetime'],
  [/^date\b/, 'date'],
  [/^interval/, 'interval'],
];

const functionPatterns: [RegExp, ValueType][] = [
  [/^(count|row_number|rank|dense_rank)$/, 'bigint'],
  [/^(length|char_length|datediff|timestampdiff|cardinality)$/, 'integer'],
  [/^(date|curdate|current_date|utc_date|last_day|to_date|make_date|makedate)$/, 'date'],
  [
    /^(now|sysdate|current_timestamp|localtimestamp|utc_timestamp|str_to_date|convert_tz)$/,
    'datetime',
  ],
  [/^interval$/, 'interval'],
];

const cache = new WeakMap<Expression, ValueType | undefined>();

export function classifyType(type: string): ValueType | undefined {
  return type.endsWith('[]')
    ? undefined
    : typePatterns.find(([pattern]) => pattern.test(type.toLowerCase()))?.[1];
}

export function isInteger(type: ValueType | undefined): boolean {
  return type === 'integer' || type === 'bigint';
}

export function isNumber(type: ValueType | undefined): boolean {
  return isInteger(type) || type === 'number';
}

export function isDate(type: ValueType | undefined): boolean {
  return type === 'date' || type === 'datetime';
}

/** The text between the quotes of a string literal, with its escapes as written. */
export function getStringContent(node: Expression | undefined): string | undefined {
  return node?.kind === 'literal' ? /^(['"])(.*)\1$/s.exec(node.text)?.[2] : undefined;
}

export function isNullLiteral(node: Expression | undefined): boolean {
  return node?.kind === 'literal' && node.text.toLowerCase() === 'null';
}

/** Undefined unless the type is certain. */
export function inferType(query: BoundQuery, node: Expression | undefined): ValueType | undefined {
  return (
    node &&
    cache.getOrInsertComputed(node, () => {
      if (node.kind === 'operation') return inferOperationType(query, node);
      if (node.kind === 'column') {
        const stored = query.resolveStored(node);
        return stored
          ? classifyType(stored.column.type)
          : inferType(query, query.getDefinition(node));
      }
      if (getStringContent(node) !== undefined) return 'text';
      return /^-?\d+$/.test(node.text)
        ? 'integer'
        : /^-?[\d.]/.test(node.text)
          ? 'number'
          : undefined;
    })
  );
}

function inferOperationType(query: BoundQuery, node: Operation): ValueType | undefined {
  if (node.query) return inferType(query, getOnlySelect(node.query)?.outputs[0]);
  const name = node.name === 'over' ? query.getKey(skipParentheses(node, query.tokens)) : node.name;
  if (name.startsWith('cast to ')) return classifyType(name.slice('cast to '.length));
  const fixedType = functionPatterns.find(([pattern]) => pattern.test(name))?.[1];
  if (fixedType) return fixedType;
  const first = inferType(query, node.operands[0]);
  if (name === 'sum')
    return first === 'integer' ? 'bigint' : isNumber(first) ? 'number' : undefined;
  if (
    /^(min|max|abs|unary|lag|lead|first_value|last_value|date_add|date_sub|adddate|subdate)$/.test(
      name,
    )
  )
    return first;
  const isArithmetic = name === 'arithmetic' || name === 'plus or minus';
  if (!isArithmetic && !/^(case|if|coalesce|ifnull|nullif|greatest|least)$/.test(name))
    return undefined;
  const types = getValueOperands(node, query.tokens)
    .filter((it) => !isNullLiteral(it))
    .map((it) => inferType(query, it));
  if (types.length === 0) return undefined;
  if (types.every(isInteger)) return types.includes('bigint') ? 'bigint' : 'integer';
  if (types.every(isNumber)) return 'number';
  if (!isArithmetic) return types.every(isDate) ? types[0] : undefined;
  if (isDate(first) && types.slice(1).every((type) => type === 'interval')) return first;
  const isDayCount = types.length === 2 && types.every((type) => type === 'date');
  return isDayCount ? 'integer' : undefined;
}
