import { commonFunctions } from '../common.ts';
import { createWordSet } from '../word-set.ts';

export const postgresAggregates = `array_agg bool_and bool_or corr covar_pop covar_samp every json_agg
  json_object_agg jsonb_agg jsonb_object_agg mode regr_avgx regr_avgy regr_count regr_intercept
  regr_r2 regr_slope regr_sxx regr_sxy regr_syy string_agg`;

export const postgresTableFunctions = createWordSet(`generate_series generate_subscripts unnest
  json_array_elements json_array_elements_text json_each json_each_text json_object_keys
  jsonb_array_elements jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys
  jsonb_path_query regexp_matches regexp_split_to_table string_to_table`);

export const postgresFunctions =
  createWordSet(`${commonFunctions} ${postgresAggregates} ${[...postgresTableFunctions].join(' ')}
  cube rollup num_nonnulls num_nulls
  cbrt cosh div factorial gcd lcm random scale sinh tanh trim_scale trunc width_bucket
  btrim decode encode initcap overlay quote_ident quote_literal regexp_count regexp_match
  regexp_split_to_array sha256 split_part starts_with string_to_array strpos to_hex to_number
  translate
  age clock_timestamp date_bin date_part date_trunc isfinite justify_days justify_hours
  justify_interval make_date make_interval make_time make_timestamp make_timestamptz
  statement_timestamp timezone to_date to_timestamp transaction_timestamp
  array_append array_cat array_length array_lower array_position array_positions array_prepend
  array_remove array_replace array_to_json array_to_string array_upper cardinality
  daterange int4range int8range isempty numrange tsrange tstzrange host masklen network
  json_array_length json_build_array json_build_object json_extract_path json_extract_path_text
  json_typeof jsonb_array_length jsonb_build_array jsonb_build_object jsonb_exists
  jsonb_extract_path jsonb_extract_path_text jsonb_path_exists jsonb_path_query_array
  jsonb_path_query_first jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_typeof row_to_json to_json
  to_jsonb plainto_tsquery to_tsquery to_tsvector ts_rank websearch_to_tsquery`);

export const postgresEquivalents = new Map([
  ['date_format', "TO_CHAR(value, 'YYYY-MM')"],
  ['strftime', "TO_CHAR(value, 'YYYY-MM')"],
  ['year', 'EXTRACT(YEAR FROM value)'],
  ['month', 'EXTRACT(MONTH FROM value)'],
  ['day', 'EXTRACT(DAY FROM value)'],
  ['datediff', 'a::date - b::date'],
  ['date_add', "value + INTERVAL '1 day'"],
  ['date_sub', "value - INTERVAL '1 day'"],
  ['curdate', 'CURRENT_DATE'],
  ['group_concat', "STRING_AGG(value, ', ')"],
  ['ifnull', 'COALESCE(a, b)'],
  ['if', 'CASE WHEN condition THEN a ELSE b END'],
  ['rand', 'RANDOM()'],
]);
