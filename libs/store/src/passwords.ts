import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

/** One of OWASP's equivalent settings for scrypt, chosen for its 32 MB of memory. */
const cost = { N: 2 ** 15, r: 8, p: 3 };
const hashLength = 32;

function derive(password: string, salt: string, { N, r, p }: typeof cost): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { N, r, p, maxmem: 256 * N * r };
    scrypt(password.normalize('NFKC'), salt, hashLength, options, (error, hash) =>
      error ? reject(error) : resolve(hash),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('base64url');
  const hash = await derive(password, salt, cost);
  return ['scrypt', cost.N, cost.r, cost.p, salt, hash.toString('base64url')].join('$');
}

/** Takes as long with no stored hash, so that timing does not tell which users exist. */
export async function verifyPassword(password: string, stored?: string): Promise<boolean> {
  const [, N, r, p, salt = '', expected] = stored?.split('$') ?? [];
  const storedCost = expected ? { N: Number(N), r: Number(r), p: Number(p) } : cost;
  const hash = await derive(password, salt, storedCost);
  return expected !== undefined && timingSafeEqual(hash, Buffer.from(expected, 'base64url'));
}
