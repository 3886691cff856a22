import { char, customType, datetime, int } from 'drizzle-orm/mysql-core';

/** Ids are BIGINTs in the database and strings everywhere else. */
export const reference = customType<{ data: string; driverData: string | number }>({
  dataType: () => 'bigint unsigned',
  fromDriver: String,
});

const autoIncrement = customType<{ data: string; driverData: string | number; default: true }>({
  dataType: () => 'bigint unsigned AUTO_INCREMENT',
  fromDriver: String,
});

/** Text that is compared byte for byte, such as a generated id. */
export const exactText = customType<{
  data: string;
  config: { length: number };
  configRequired: true;
}>({ dataType: ({ length }) => `varchar(${length}) COLLATE utf8mb4_bin` });

/** JSON kept as text, which MariaDB and MySQL return alike and neither reorders. */
export const jsonText = customType<{ data: unknown; driverData: string }>({
  dataType: () => 'longtext',
  toDriver: (value) => JSON.stringify(value),
  fromDriver: (text) => JSON.parse(text),
});

export const tenantId = () => exactText({ length: 20 }).notNull();

export const instant = () => datetime({ fsp: 3 });

/** As in RuoYi, "0" is enabled and "1" is disabled. */
export const status = () =>
  char({ length: 1, enum: ['0', '1'] })
    .notNull()
    .default('0');

/** The API's `revision`, incremented by every edit. Knowledge tables have a `revision` of their own. */
export const recordRevision = () => int().notNull().default(1);

/** What every record that a tenant manages has. */
export const tenantRecord = {
  id: autoIncrement().primaryKey(),
  tenantId: tenantId(),
  recordRevision: recordRevision(),
  createTime: instant()
    .notNull()
    .$default(() => new Date()),
  updateTime: instant()
    .notNull()
    .$onUpdate(() => new Date()),
};
