import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nkeys } from '@nats-io/transport-node';
import { issueCertificate } from '@tallybus/testing/certificates';
import { startConfiguredNats } from '@tallybus/testing/configured-nats';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { connectToNats } from './connect.ts';

const folder = mkdtempSync(join(tmpdir(), 'tallybus-credentials-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function serverWith(configuration: string): Promise<string> {
  const server = await startConfiguredNats(configuration);
  onTestFinished(server.remove);
  return new URL(server.url).host;
}

async function tryLogin(url: string, env = {}): Promise<string> {
  try {
    await (await connectToNats({ TALLYBUS_NATS_URL: url, ...env }, 'test')).close();
    return 'connected';
  } catch (error) {
    return error.message;
  }
}

function save(name: string, content: string): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const seedOf = (pair) => Buffer.from(pair.getSeed()).toString();

function jwt(issuer, subject, nats): string {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), iat: 1, jti: 'test' };
  const text = `${encode({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encode({ ...claims, nats: { version: 2, ...nats } })}`;
  return `${text}.${Buffer.from(issuer.sign(Buffer.from(text))).toString('base64url')}`;
}

test('a user and password, which a refusal does not repeat', async () => {
  const host = await serverWith('authorization { user: ann, password: "p@ss,/%", timeout: 10 }');
  expect(await tryLogin(`nats://ann:${encodeURIComponent('p@ss,/%')}@${host}`)).toBe('connected');
  const refusal = await tryLogin(`nats://ann:mistyped@${host}`);
  expect(refusal).toMatch(/Authorization Violation/i);
  expect(refusal).not.toContain('mistyped');
});

test('a token', async () => {
  const host = await serverWith('authorization { token: right, timeout: 10 }');
  expect(await tryLogin(`nats://right@${host}`)).toBe('connected');
  expect(await tryLogin(`nats://wrong@${host}`)).toMatch(/Authorization Violation/i);
});

test('an nkey', async () => {
  const user = nkeys.createUser();
  const host = await serverWith(`authorization { users: [{ nkey: ${user.getPublicKey()} }] }`);
  const withSeed = (text) =>
    tryLogin(`nats://${host}`, { TALLYBUS_NATS_NKEY_FILE: save('user.nk', text) });
  expect(await withSeed(`${seedOf(user)}\r\n${user.getPublicKey()}\r\n`)).toBe('connected');
  expect(await withSeed(seedOf(nkeys.createUser()))).toMatch(/Authorization Violation/i);
});

test('a creds file', async () => {
  const [operator, system, account] = [
    nkeys.createOperator(),
    nkeys.createAccount(),
    nkeys.createAccount(),
  ];
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const accounts = [system, account].map(
    (it) =>
      `${it.getPublicKey()}: "${jwt(operator, it, { type: 'account', limits: { ...unlimited, conn: -1 } })}"`,
  );
  const host = await serverWith(`
    operator: "${jwt(operator, operator, { type: 'operator' })}"
    system_account: ${system.getPublicKey()}
    resolver: MEMORY
    resolver_preload: { ${accounts.join(', ')} }`);
  const issuedBy = (issuer) => {
    const user = nkeys.createUser();
    const block = (name, text) => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n`;
    const token = block('NATS USER JWT', jwt(issuer, user, { type: 'user', ...unlimited }));
    const creds = save('user.creds', `${token}\n${block('USER NKEY SEED', seedOf(user))}`);
    return tryLogin(`nats://${host}`, { TALLYBUS_NATS_CREDS_FILE: creds });
  };
  expect(await issuedBy(account)).toBe('connected');
  expect(await issuedBy(nkeys.createAccount())).toMatch(/Authorization Violation/i);
});

const ca = issueCertificate(folder, 'ca');
const client = issueCertificate(folder, 'client', { by: ca, to: 'DNS:client' });
const trusting = { TALLYBUS_NATS_CA_FILE: ca.cert };
const certified = { TALLYBUS_NATS_CERT_FILE: client.cert, TALLYBUS_NATS_KEY_FILE: client.key };

function tlsServer(name: string): Promise<string> {
  const { cert, key } = issueCertificate(folder, 'server', { by: ca, to: name });
  return serverWith(
    `tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${ca.cert}", verify: true, timeout: 10 }`,
  );
}

test('TLS with an own CA and a client certificate', async () => {
  const url = `tls://${await tlsServer('IP:127.0.0.1')}`;
  expect(await tryLogin(url, { ...trusting, ...certified })).toBe('connected');
  expect(await tryLogin(url, certified)).toMatch(/Cannot connect.*certificate/);
});

test("a trusted certificate with another host's name is refused", async () => {
  const url = `tls://${await tlsServer('DNS:localhost')}`;
  expect(await tryLogin(url, { ...trusting, ...certified })).toMatch(/does not match/);
});

test('a server without TLS is refused once a setting asks for it', async () => {
  const host = await serverWith('');
  expect(await tryLogin(`tls://${host}`)).toMatch(/does not support 'tls'/);
  expect(await tryLogin(`nats://${host}`, trusting)).toMatch(/does not support 'tls'/);

  const missing = { TALLYBUS_NATS_CA_FILE: join(folder, 'none') };
  expect(await tryLogin(`nats://${host}`, missing)).toMatch(/Bad setting.*CA_FILE.*ENOENT/);
  const half = { TALLYBUS_NATS_CERT_FILE: client.cert };
  expect(await tryLogin(`nats://${host}`, half)).toMatch(/together/);
});
