import { readFileSync } from 'node:fs';
import { unescape as unescapePart } from 'node:querystring';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import {
  type ConnectionOptions,
  credsAuthenticator,
  nkeyAuthenticator,
} from '@nats-io/transport-node';
import { type Environment, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';

const file = z
  .string()
  .superRefine((path, context) => {
    try {
      readFileSync(path);
    } catch (error) {
      context.addIssue(`cannot read ${path} (${(error as NodeJS.ErrnoException).code})`);
    }
  })
  .optional();

const settings = z
  .object({
    TALLYBUS_NATS_CREDS_FILE: file,
    TALLYBUS_NATS_NKEY_FILE: file,
    TALLYBUS_NATS_CA_FILE: file,
    TALLYBUS_NATS_CERT_FILE: file,
    TALLYBUS_NATS_KEY_FILE: file,
  })
  .refine((it) => !it.TALLYBUS_NATS_CERT_FILE === !it.TALLYBUS_NATS_KEY_FILE, {
    error: 'Set TALLYBUS_NATS_CERT_FILE and TALLYBUS_NATS_KEY_FILE together',
  })
  .refine((it) => !(it.TALLYBUS_NATS_CREDS_FILE && it.TALLYBUS_NATS_NKEY_FILE), {
    error: 'Set only one of TALLYBUS_NATS_CREDS_FILE and TALLYBUS_NATS_NKEY_FILE',
  });

type Files = z.output<typeof settings>;

/** How each side proves who it is. Files are read at every connection, so they can be renewed. */
export function readCredentials(env: Environment, urls: URL[]): ConnectionOptions {
  const files = readSettings(settings, env);
  return { ...login(files, urls), tls: encryption(files, urls) };
}

function login(files: Files, [url]: URL[]): ConnectionOptions {
  const { TALLYBUS_NATS_CREDS_FILE: creds, TALLYBUS_NATS_NKEY_FILE: nkey } = files;
  if (creds) return { authenticator: credsAuthenticator(() => readFileSync(creds)) };
  if (nkey) return { authenticator: nkeyAuthenticator(() => readSeed(nkey)) };
  const user = unescapePart(url?.username ?? '');
  const pass = unescapePart(url?.password ?? '');
  return pass ? { user, pass } : { token: user || undefined };
}

/** `nk -gen user -pubout` writes the public key after the seed. */
function readSeed(path: string): Uint8Array {
  return Buffer.from(readFileSync(path, 'utf8').trim().split(/\s/)[0] ?? '');
}

/** Any sign that TLS is meant makes it required, so that credentials never travel without. */
function encryption(files: Files, urls: URL[]): ConnectionOptions['tls'] {
  const options = {
    caFile: files.TALLYBUS_NATS_CA_FILE,
    certFile: files.TALLYBUS_NATS_CERT_FILE,
    keyFile: files.TALLYBUS_NATS_KEY_FILE,
    // For a server given by its IP address, the client would check the name "localhost".
    checkServerIdentity(_: string, certificate: PeerCertificate): Error | undefined {
      const hosts = urls.map(({ hostname }) => hostname.replace(/^\[|\]$/g, ''));
      const errors = hosts.map((host) => checkServerIdentity(host, certificate));
      return errors.includes(undefined) ? undefined : errors[0];
    },
  };
  const isMeant = options.caFile || options.certFile || urls.some((it) => it.protocol === 'tls:');
  return isMeant ? options : undefined;
}
