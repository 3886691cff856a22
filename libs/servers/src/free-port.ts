import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

/**
 * A loopback port that was free a moment ago: `preferred`, if it is. It lies below the range that
 * systems hand to outgoing connections, one of which could take it while its server restarts.
 */
export async function freePort(preferred?: number): Promise<number> {
  let port = preferred;
  while (!port || !(await canListen(port, '127.0.0.1'))) port = randomInt(10_000, 32_768);
  return port;
}

/** False if the port is taken. Any other reason is thrown. */
export async function canListen(port: number, host: string): Promise<boolean> {
  const listener = createServer().listen(port, host);
  try {
    await once(listener, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return false;
    throw error;
  }
  await once(listener.close(), 'close');
  return true;
}
