const wordPattern = /\p{Script=Han}+|\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{L}+|\d+/gu;
const keySuffix = /(uuid|id|code|key|no|number|fk|编号|编码)$/;
/** `customer_info` and `客户表` hold customers. */
const tableSuffix = /^(info|master|mst|main|base|basic|header|hdr|dim|list|data|table|tbl|tab|t)$/;
const chineseTableSuffix = /(?<=..)(基本信息|信息|资料|档案|主)?表$|(?<=..)(信息|资料|档案)$/;
/** A column that has only such a name, as `orders.customer` does, holds a key. */
const entityName = /^(customer|client|user|employee|department|organization|store|tenant)$/;
const abbreviations = new Map(
  Object.entries({
    acct: 'account',
    comp: 'company',
    cust: 'customer',
    dept: 'department',
    depts: 'departments',
    emp: 'employee',
    mbr: 'member',
    mch: 'merchant',
    ord: 'order',
    org: 'organization',
    orgs: 'organizations',
    organisation: 'organization',
    organisations: 'organizations',
    prod: 'product',
    proj: 'project',
    supp: 'supplier',
    txn: 'transaction',
    usr: 'user',
    wh: 'warehouse',
  }),
);

/** Lowercase words, with abbreviations expanded. */
export function splitName(name: string): string[] {
  return (name.match(wordPattern) ?? [])
    .map((word) => word.toLowerCase())
    .map((word) => abbreviations.get(word) ?? word);
}

/** The words of a table's name without a suffix such as `info`. Undefined if it has none. */
export function stripTableSuffix(words: string[]): string[] | undefined {
  const last = words.at(-1) ?? '';
  if (words.length > 1 && (tableSuffix.test(last) || last === '表')) {
    return stripTableSuffix(words.slice(0, -1)) ?? words.slice(0, -1);
  }
  const stem = last.replace(chineseTableSuffix, '');
  return stem === last ? undefined : words.with(-1, stem);
}

/** For `id_customer`, `fk_customer`, `customer_ref` or `customer_id2`: the conventional word order. */
export function normalizeReferenceName(words: string[]): string[] | undefined {
  const [first = '', ...rest] = words;
  const last = words.at(-1) ?? '';
  if (rest.length === 0) {
    if (first === 'uid') return ['user', 'id'];
    return entityName.test(first) ? [first, 'fk'] : undefined;
  }
  if (/^\d+$/.test(last)) return words.at(-2) === 'id' ? words.slice(0, -1) : undefined;
  if (first === 'id') return [...rest, 'id'];
  if (first === 'fk') return keySuffix.test(last) ? rest : [...rest, 'fk'];
  if (last !== 'fk' && last !== 'ref') return undefined;
  return words.at(-2) === 'id' ? words.slice(0, -1) : words.with(-1, 'fk');
}

/** `InvoicesId` gives `invoic` and `id`. Either part may be empty. */
export function splitKeyName(words: string[]): [base: string, suffix: string] {
  const name = words.join('');
  const suffix = keySuffix.exec(name)?.[0] ?? '';
  const base = name.slice(0, name.length - suffix.length);
  return [singularize(abbreviations.get(base) ?? base), suffix];
}

/** A form that a noun shares with its plural. It need not be a word. */
export function singularize(word: string): string {
  return word
    .replace(/people$/, 'person')
    .replace(/(?<=..)ies?$/, 'y')
    .replace(/(?<=..)e?s$/, '')
    .replace(/(?<=..)(s+|e)$/, '');
}

/** Tests whether a column is named like a reference to one of the tables, which need not exist. */
export function createTableNameMatcher(tables: string[]): (column: string) => boolean {
  const lastWords = new Set(
    tables
      .map(splitName)
      .flatMap((words) => [words.at(-1), stripTableSuffix(words)?.at(-1)])
      .flatMap((word) => (word ? singularize(word) : [])),
  );
  return (column) => {
    const words = splitName(column);
    return [words, normalizeReferenceName(words) ?? []].some((form) =>
      form.some((_, start) => {
        const [base, suffix] = splitKeyName(form.slice(start));
        return suffix !== '' && lastWords.has(base);
      }),
    );
  };
}
