import { hash, randomBytes } from 'node:crypto';

export function generateToken(): string {
  return randomBytes(32).toString('base64url');
}

/** Only a token's digest is stored, so a copy of Redis or MySQL logs nobody in. */
export function hashToken(token: string): string {
  return hash('sha256', token, 'base64url');
}
