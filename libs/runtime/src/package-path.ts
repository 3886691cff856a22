import { join } from 'node:path';

/** A file that ships with Tallybus. This source and the bundle both lie three levels down. */
export function packagePath(...parts: string[]): string {
  return join(import.meta.dirname, '../../..', ...parts);
}

/** The built form of a service's `<name>.worker.ts`. */
export function workerPath(name: string): string {
  return packagePath('cli/dist/node', `${name}.worker.js`);
}
