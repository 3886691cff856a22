import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export interface Certificate {
  cert: string;
  key: string;
}

/** Writes a certificate and its key into `folder` with openssl. Without an issuer it is a CA. */
export function issueCertificate(
  folder: string,
  name: string,
  issued?: { by: Certificate; to: string },
): Certificate {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const request = 'req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256'.split(' ');
  request.push('-subj', `/CN=${name}`, '-out', cert, '-keyout', key);
  if (issued) {
    request.push('-CA', issued.by.cert, '-CAkey', issued.by.key);
    request.push('-addext', `subjectAltName=${issued.to}`, '-addext', 'basicConstraints=CA:FALSE');
  }
  execFileSync('openssl', request, { stdio: 'pipe' });
  return { cert, key };
}
