import type { LexerRule } from './definition.ts';

export const space: LexerRule = { kind: 'space', pattern: /[ \t\r\n\f]+/y };
export const bitString: LexerRule = { kind: 'string', pattern: /x'[\da-f]*'|b'[01]*'/iy };
export const userAttribute: LexerRule = {
  kind: 'placeholder',
  pattern: /:user\.[\w\u0080-\uffff]+/y,
};

export const commonKeywords = `all and as asc between case collate create cross current_role current_user
  default desc distinct else except false fetch for from grant group having in inner intersect into
  is join lateral left like limit natural not null on or order right select table then true union
  using when where window with`;

// A function is listed only if it reads nothing but its arguments, the clock or a random source.

export const aggregateNames = `avg bit_and bit_or bit_xor count max min stddev stddev_pop stddev_samp sum
  var_pop var_samp variance`;
export const commonFunctions = `${aggregateNames} any_value grouping
  cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank percentile_cont
  percentile_disc rank row_number
  cast coalesce greatest least nullif row
  abs acos asin atan atan2 ceil ceiling cos cot degrees exp floor ln log log10 mod pi pow power
  radians round sign sin sqrt tan
  ascii bit_count bit_length char_length character_length chr concat concat_ws format left length
  lower lpad ltrim md5 octet_length position regexp_instr regexp_like regexp_replace regexp_substr
  repeat replace reverse right rpad rtrim substr substring to_char trim upper
  current_date current_time current_timestamp date extract localtime localtimestamp now
  json_array json_object`;

/** A quote is doubled, not escaped, so the literal ends in the same place in any server mode. */
export function quoteWithEscapes(text: string): string {
  return `'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;
}
