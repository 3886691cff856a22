import { expect, test } from 'vitest';
import { isContactColumn, isContactValue, isCredentialColumn } from './sensitive-columns.ts';

/** Reads `table.column[:type[:comment]]`. */
function classifyCredential(text) {
  const [path, type, comment = ''] = text.split(':');
  const [table, name] = path.split('.');
  return isCredentialColumn({ name, type: type || 'varchar(100)', comment }, table);
}
const splitList = (text) => text.trim().split(/\s+/);

test('credential columns are recognized', () => {
  const columns =
    splitList(`t.password t.PasswordHash t.hashed_password t.encrypted_password t.passwd
    t.user_pwd t.USERPASSWORD t.password_digest t.password_salt t.password2 t.pwd_md5 t.user_pass
    t.salt users.hash users.pass cards.pin:int t.pin_hash t.cvv:int t.token t.accessToken
    t.refresh_token t.reset_password_token t.token_hash t.api_key t.APIKey t.private_key_pem
    t.secret t.client_secret t.secret_access_key t.totp_secret t.recovery_codes:json api_keys.key
    t.key_hash t.mima t.mi_ma t.denglu_mima t.miyao t.kouling t.密码 t.登录密码 t.密码哈希 t.API密钥
    t.访问令牌 t.mm::登录密码（加密） t.password:varbinary(60)`);
  expect(columns.filter((column) => !classifyCredential(column))).toEqual([]);
});

test('ordinary columns with similar names are not credentials', () => {
  const columns = splitList(`t.password_changed_at:datetime t.password_hint t.has_password t.key
    t.reset_password:tinyint(1) t.wrong_password_count:int t.token_count:int t.total_token:int
    t.tokens:int t.token_type t.token_id t.next_page_token t.customer_key t.sort_key t.public_key
    t.idempotency_key t.api_key_id t.keyword t.monkey t.secretary t.passenger t.passport t.compass
    t.boarding_pass exams.pass t.bypass t.hashtag t.commit_hash commits.hash t.tx_hash t.pin_code
    foods.salt:decimal(4,2) settings.value t.是否修改密码 t.密码修改时间 t.n:int:密码错误次数 t.mm`);
  expect(columns.filter(classifyCredential)).toEqual([]);
});

test('contact columns are recognized by name', () => {
  const isContact = (name) => isContactColumn({ name, type: 'text', comment: '' });
  const contacts = splitList(`phone HomePhone telephone tel mobile_no fax Email e_mail street
    BillingAddress address2 PostalCode zip shoujihao lianxi_dianhua 手机号 收货地址 电子邮箱`);
  expect(contacts.filter((name) => !isContact(name))).toEqual([]);
  const others = splitList('phone_type address_country email_status hotel city 手机品牌 status');
  expect(others.filter(isContact)).toEqual([]);
});

test('contact details are recognized by shape', () => {
  const contacts = `ann@example.com|555-0101|+1 (780) 428-9482|13800138000|１３８００１３８０００|010-87654321
    |call 555.123.4567|12 Main Street|Hauptstraße 5|中山路18号|11010519491231002X|192.0.2.7`;
  expect(contacts.split(/\s*\|/).filter((value) => !isContactValue(value))).toEqual([]);
  const others = `PAID|华东|2026-08-01|2026-08-01 10:00:00|20260801|31.12.2026|2025-2026|1000-5000
    |18-25|1234567.89|SKU-1234567|4 wheel|v1.2.3|2026Q1`;
  expect(others.split(/\s*\|/).filter(isContactValue)).toEqual([]);
});
