import { randomBytes } from 'node:crypto';
import type { ServerKind } from '@tallybus/servers/programs';
import { GenericContainer, getContainerRuntimeClient, Wait } from 'testcontainers';
import type { TestServer } from './test-servers.ts';

interface ContainerRecipe {
  container: GenericContainer;
  port: number;
  /** The URL up to the host. */
  urlStart: string;
}

export function hasContainerEngine(): Promise<boolean> {
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

export async function startContainer(kind: ServerKind): Promise<TestServer> {
  const { container, port, urlStart } = recipeFor(kind, randomBytes(24).toString('hex'));
  const started = await container.withExposedPorts(port).start();
  return {
    url: `${urlStart}@${started.getHost()}:${started.getMappedPort(port)}`,
    remove: async () => void (await started.stop()),
  };
}

function recipeFor(kind: ServerKind, password: string): ContainerRecipe {
  switch (kind) {
    case 'nats':
      return {
        container: new GenericContainer('nats:2.10')
          .withCommand(['--jetstream', '--user', 'tallybus', '--pass', password])
          .withWaitStrategy(Wait.forLogMessage('Server is ready')),
        port: 4222,
        urlStart: `nats://tallybus:${password}`,
      };
    case 'database':
      return {
        container: new GenericContainer('mariadb:10.11')
          .withEnvironment({ MARIADB_ROOT_PASSWORD: password })
          .withCommand(['--lower-case-table-names=1', '--max-connections=500'])
          // The image first runs a temporary server, on port 0.
          .withWaitStrategy(Wait.forLogMessage('port: 3306')),
        port: 3306,
        urlStart: `mysql://root:${password}`,
      };
    case 'redis':
      return {
        container: new GenericContainer('redis:7')
          .withCommand(['redis-server', '--requirepass', password])
          .withWaitStrategy(Wait.forLogMessage('Ready to accept connections')),
        port: 6379,
        urlStart: `redis://:${password}`,
      };
  }
}
