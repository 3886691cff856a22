// Other modes change quoting or precedence. How strictly to group stays the server's choice.
const grouping = "IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), ',ONLY_FULL_GROUP_BY', '')";
const mode = `CONCAT('IGNORE_SPACE', ${grouping})`;

export const mysqlSessionSettings: string[] = [
  `SET SESSION character_set_client = 'utf8mb4', SESSION sql_mode = ${mode}`,
];
