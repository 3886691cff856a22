import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { TallybusError } from '@tallybus/contracts/errors';

const cipher = 'aes-256-gcm';
const format = 'v1';
const authTagLength = 16;

/** Seals secrets for storage and for jobs. A sealed secret is `v1.<nonce>.<text>.<tag>`. */
export class Secrets {
  readonly #key: Buffer;
  readonly #fallback: Buffer | undefined;

  /** The fallback key only opens, which lets replicas change keys one after another. */
  constructor(secretKey: string, fallbackKey?: string) {
    this.#key = derive(secretKey);
    this.#fallback = fallbackKey ? derive(fallbackKey) : undefined;
  }

  seal(secret: string): string {
    const nonce = randomBytes(12);
    const sealer = createCipheriv(cipher, this.#key, nonce, { authTagLength });
    const text = Buffer.concat([sealer.update(secret, 'utf8'), sealer.final()]);
    const parts = [nonce, text, sealer.getAuthTag()].map((part) => part.toString('base64url'));
    return [format, ...parts].join('.');
  }

  open(sealed: string): string {
    const secret = openWith(this.#key, sealed) ?? openWith(this.#fallback, sealed);
    if (secret !== undefined) return secret;
    throw new TallybusError(
      'internal',
      'A stored secret cannot be opened: TALLYBUS_SECRET_KEY is not the key that sealed it.',
    );
  }

  getKey(sealed: string): 'current' | 'fallback' | undefined {
    if (openWith(this.#key, sealed) !== undefined) return 'current';
    return openWith(this.#fallback, sealed) === undefined ? undefined : 'fallback';
  }
}

function derive(secretKey: string): Buffer {
  return Buffer.from(hkdfSync('sha256', secretKey, '', 'tallybus secrets', 32));
}

function openWith(key: Buffer | undefined, sealed: string): string | undefined {
  if (!key) return undefined;
  const [, nonce = '', text = '', tag = ''] = sealed.split('.');
  try {
    const opener = createDecipheriv(cipher, key, Buffer.from(nonce, 'base64url'), {
      authTagLength,
    });
    opener.setAuthTag(Buffer.from(tag, 'base64url'));
    return opener.update(text, 'base64url', 'utf8') + opener.final('utf8');
  } catch {
    return undefined;
  }
}
