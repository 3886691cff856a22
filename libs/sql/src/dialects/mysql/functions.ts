import { commonFunctions } from '../common.ts';
import { createWordSet } from '../word-set.ts';

export const mysqlAggregates = 'group_concat json_arrayagg json_objectagg std';

export const mysqlFunctions = createWordSet(`${commonFunctions} ${mysqlAggregates} median
  convert if ifnull interval isnull nvl nvl2
  conv crc32 log2 rand truncate
  bin bin_to_uuid char elt export_set field find_in_set from_base64 hex insert instr lcase locate
  make_set match mid natural_sort_key oct ord quote sha sha1 sha2 soundex space strcmp
  substring_index to_base64 ucase unhex uuid_to_bin is_uuid
  inet_aton inet_ntoa inet6_aton inet6_ntoa is_ipv4 is_ipv6
  add_months adddate addtime convert_tz curdate curtime date_add date_format date_sub datediff day
  dayname dayofmonth dayofweek dayofyear from_days from_unixtime get_format hour last_day makedate
  maketime microsecond minute month monthname period_add period_diff quarter sec_to_time second
  str_to_date subdate subtime sysdate time time_format time_to_sec timediff timestamp timestampadd
  timestampdiff to_days to_seconds unix_timestamp utc_date utc_time utc_timestamp week weekday
  weekofyear year yearweek
  json_array_append json_array_insert json_compact json_contains json_contains_path json_depth
  json_exists json_extract json_insert json_keys json_length json_merge_patch json_merge_preserve
  json_overlaps json_pretty json_query json_quote json_remove json_replace json_search json_set
  json_type json_unquote json_valid json_value
  point st_area st_asgeojson st_astext st_aswkt st_centroid st_contains st_distance
  st_distance_sphere st_geometrytype st_geomfromtext st_intersects st_latitude st_length
  st_longitude st_srid st_within st_x st_y`);

export const mysqlEquivalents = new Map([
  ['date_trunc', "DATE_FORMAT(value, '%Y-%m-01') or DATE(value)"],
  ['strftime', 'DATE_FORMAT(value, format)'],
  ['date_part', 'EXTRACT(unit FROM value)'],
  ['datepart', 'EXTRACT(unit FROM value)'],
  ['dateadd', 'DATE_ADD(value, INTERVAL n unit)'],
  ['julianday', 'DATEDIFF(a, b) or TO_DAYS(value)'],
  ['getdate', 'NOW()'],
  ['to_date', 'STR_TO_DATE(text, format)'],
  ['string_agg', "GROUP_CONCAT(value SEPARATOR ', ')"],
  ['split_part', 'SUBSTRING_INDEX(text, separator, n)'],
  ['generate_series', 'a recursive CTE'],
  ['iif', 'IF(condition, a, b)'],
  ['len', 'CHAR_LENGTH(text)'],
  ['random', 'RAND()'],
]);

export const zoneFunctions = new Set(['convert_tz', 'from_unixtime', 'unix_timestamp']);
