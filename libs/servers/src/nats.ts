import { join, resolve } from 'node:path';
import { freePort } from './free-port.ts';
import { loadOrCreateSecret, writePrivateFile } from './private-files.ts';
import { PrivateServer, type ServerOptions } from './private-server.ts';
import { requireProgram } from './programs.ts';

export function startNats({ folder }: ServerOptions): Promise<PrivateServer> {
  return startNode(resolve(folder), loadOrCreateSecret(join(folder, 'password')), '');
}

/** Three nodes that form one JetStream cluster. Join their URLs with commas to use it. */
export async function startNatsCluster({ folder }: ServerOptions): Promise<PrivateServer[]> {
  const password = loadOrCreateSecret(join(folder, 'password'));
  const ports = await Promise.all([freePort(), freePort(), freePort()]);
  const routes = ports.map((port) => `nats-route://route:${password}@127.0.0.1:${port}`);
  return Promise.all(
    ports.map((port, index) => {
      const clustering = `
server_name: node${index}
cluster {
  name: tallybus
  listen: "127.0.0.1:${port}"
  authorization { user: route, password: "${password}", timeout: 10 }
  routes: ${JSON.stringify(routes.toSpliced(index, 1))}
}`;
      const nodeFolder = resolve(folder, `node${index}`);
      return startNode(nodeFolder, password, clustering);
    }),
  );
}

async function startNode(
  folder: string,
  password: string,
  clustering: string,
): Promise<PrivateServer> {
  const configuration = `
jetstream { store_dir: data }
authorization { user: tallybus, password: "${password}", timeout: 10 }
${clustering}`;
  writePrivateFile(join(folder, 'nats.conf'), configuration);
  return PrivateServer.launch({
    folder,
    program: await requireProgram('nats'),
    args: (port) => ['--config', 'nats.conf', '--addr', '127.0.0.1', '--port', String(port)],
    url: (port) => `nats://tallybus:${password}@127.0.0.1:${port}`,
    readyLine: /Server is ready/,
  });
}
