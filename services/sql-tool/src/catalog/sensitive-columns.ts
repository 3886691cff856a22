import type { Table, TableColumn } from '@tallybus/sql/analysis/table';
import { createWordSet } from '@tallybus/sql/dialects/word-set';

type ColumnInfo = Pick<TableColumn, 'name' | 'type' | 'comment'>;

const nonSecretType = /^(bool|bit|tinyint\(1\)|date|time|year|interval|enum|set\()/;
const numericType = /^((tiny|small|medium|big)?int|decimal|numeric|float|double|real|money)/;

/** Trailing words that say how a value is stored, not what it is. */
const storageWords = createWordSet(`hash hashed digest md sha bcrypt enc encrypted encoded cipher
  ciphertext crypt salt value text plain plaintext str string raw json pem hex blob data old new`);
const digestWords = createWordSet('hash hashed digest bcrypt enc encrypted');
const flagPrefixes = createWordSet(
  'is has need needs require requires must force use allow show can',
);

const passwordSuffix = /(pass(word|wd|phrase|code)|pwd|pswd|psw|mima|kouling|^(yh|dl)mm|^cv[vc])$/;
const keyQualifiers = `api secret private priv access app auth signing sign encryption encrypt
  license licence session master ssh client consumer activation reset recovery aes hmac webhook
  otp totp mfa stripe`;
const secretSuffix = new RegExp(
  `(secrets?|credentials?|miyao|siyao|lingpai|jwt|^t?otp|^pw|securitystamp|connectionstring|
  (${[...createWordSet(keyQualifiers)].join('|')})keys?|(security|secret)answer|(otp|mfa)seed|
  (recovery|backup|reset|otp|verification)codes?|(user|login|admin|db|smtp)(pass|pw|pin))$`.replace(
    /\s/g,
    '',
  ),
);
const publicTokenQualifiers = createWordSet('page next search word base quote crypto input output');
const chineseCredential =
  /^(?!是否).*(密码|密碼|口令|密钥|秘钥|密鑰|私钥|令牌|盐值|密保答案)(哈希|散列|摘要|密文|盐)?值?$/;

const accountTable = /user|account|member|admin|staff|employee|customer|login|auth|card|用户/i;
const credentialTable = /(api|access|secret)_?keys?$|(token|secret|credential|password)s?$/i;
const contentTable = /commit|block|transaction|file|document|image|asset|build|migration|cache/i;

function splitWords(name: string): string[] {
  const words = name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+/gu) ?? [];
  return words.map((word) => word.toLowerCase());
}

/** A Chinese schema often has abbreviated names, and the real name as the comment's first phrase. */
function getChineseLabel({ comment }: ColumnInfo): string {
  return /^\p{sc=Han}{2,8}(?!\p{sc=Han})/u.exec(comment.trim())?.[0] ?? '';
}

/** Judged by the head noun of the name, so `password_hash` matches and `password_hint` does not. */
export function isCredentialColumn(column: ColumnInfo, tableName: string): boolean {
  const words = splitWords(column.name);
  if (nonSecretType.test(column.type) || flagPrefixes.has(words[0] ?? '')) return false;
  const isDigest = words.some((word) => digestWords.has(word));
  while (words.length > 1 && storageWords.has(words.at(-1) ?? '')) words.pop();
  const [head = '', qualifier = ''] = words.toReversed();
  const name = words.join('');
  const isAccount = accountTable.test(tableName);
  if (passwordSuffix.test(name) || passwordSuffix.test(head)) return true;
  if ([name, getChineseLabel(column)].some((text) => chineseCredential.test(text))) return true;
  if (head === 'pin') return isDigest || isAccount || /^(card|login|pay)/.test(qualifier);
  if (numericType.test(column.type)) return false;
  if (secretSuffix.test(name) || secretSuffix.test(head) || head === 'salt') return true;
  if (head.endsWith('token')) return !publicTokenQualifiers.has(qualifier);
  if (head === 'pass') return isDigest || (isAccount && words.length === 1);
  if (name === 'hash') return !contentTable.test(tableName);
  if (name === 'key' && isDigest) return true;
  return ['key', 'value', 'digest'].includes(name) && credentialTable.test(tableName);
}

export function listCredentialColumns({ name, columns }: Table): string[] {
  return columns.filter((column) => isCredentialColumn(column, name)).map((column) => column.name);
}

const contactWords =
  createWordSet(`tel msisdn mobile mob cell fax mail street addr postcode postal zip zipcode
  whatsapp wechat weixin qq skype telegram ssn passport iban contact ip sfz sjh lxdh`);
const contactFragment =
  /phone|email|address|idcard|dianhua|shouji|youxiang|dizhi|youbian|shenfenzheng|lianxi|chuanzhen/;
const chineseContact =
  /电话|手机|邮箱|邮件|地址|住址|街道|门牌|邮编|传真|微信号|身份证|联系(方式|人)/;
/** Trailing words that make a column a category, such as `phone_type`. */
const categoryWords =
  createWordSet(`type kind status state verified country city province region brand
  model os carrier method channel category preference title role`);
const chineseCategory = /(类型|状态|品牌|型号|省份|城市)$/;

export function isContactColumn(column: ColumnInfo): boolean {
  const words = splitWords(column.name);
  const name = words.join('');
  if (categoryWords.has(words.at(-1) ?? '') || flagPrefixes.has(words[0] ?? '')) return false;
  return (
    words.some((word) => contactWords.has(word)) ||
    contactFragment.test(name) ||
    [name, getChineseLabel(column)].some(
      (text) => chineseContact.test(text) && !chineseCategory.test(text),
    )
  );
}

const contactShapes = [
  /[^\s@]@[^\s@]+\.\p{L}{2}/u,
  /\b\d+[a-z]?,? .*\b(street|st|road|rd|avenue|ave|lane|ln|drive|dr|blvd|boulevard|way|court)\b/i,
  /(stra(ss|ß)e|str\.|weg|gasse) \d|\b(rue|calle|rua|avenida) .*\d|\d,? rue |\bP\.? ?O\.? Box \d/i,
  /[路街巷弄道]\d+号|\d+(号楼|栋|单元)/,
  /\b\d{1,3}(\.\d{1,3}){3}\b/,
];
/** Dates, timestamps, ranges of years or of round amounts, and decimals. */
const nonPhoneNumber =
  /^((19|20)\d\d([-./]?)[01]\d\3[0-3]\d( \d\d)?|\d\d[-.]\d\d[-.](19|20)\d\d|(19|20)\d\d ?- ?(19|20)\d\d|\d+0[01] ?- ?\d+(00|99)|\d+\.\d+)$/;

/** Whether `value` contains an email address, a phone or identity number, or a street address. */
export function isContactValue(value: string): boolean {
  const text = value.normalize('NFKC');
  const digitRuns = text.match(/(?<![a-z\d]|[a-z]-)\d[\d ().-]{5,}\d/gi) ?? [];
  return (
    contactShapes.some((shape) => shape.test(text)) ||
    digitRuns.some((run) => run.replace(/\D/g, '').length >= 7 && !nonPhoneNumber.test(run))
  );
}

/** Whether a column's values must stay out of prompts, even if the user may query them. */
export function isSensitiveColumn(column: ColumnInfo, tableName: string): boolean {
  return isContactColumn(column) || isCredentialColumn(column, tableName);
}
