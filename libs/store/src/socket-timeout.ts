import type { Socket } from 'node:net';
import type { Pool } from 'mysql2/promise';

const socketTimeoutMs = 30_000;

/** An unresponsive server closes no socket, so a query would otherwise never settle. */
export function setSocketTimeout(pool: Pool): void {
  pool.on('connection', (connection) => {
    const socket = getSocket(connection);
    socket.on('timeout', () => {
      socket.destroy(Object.assign(new Error('MySQL does not answer.'), { code: 'ETIMEDOUT' }));
    });
  });
  pool.on('acquire', (connection) => getSocket(connection).setTimeout(socketTimeoutMs));
  pool.on('release', clearSocketTimeout);
}

/** Disables the timeout until `connection` is next acquired from the pool. */
export function clearSocketTimeout(connection: object): void {
  getSocket(connection).setTimeout(0);
}

function getSocket(connection: object): Socket {
  return (connection as { stream: Socket }).stream;
}
