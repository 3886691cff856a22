import type { Bus } from '@tallybus/bus/bus';
import type { Logger } from '@tallybus/runtime/logger';
import type { Service } from '@tallybus/runtime/service';
import type { Environment } from '@tallybus/runtime/settings';
import type { Store } from '@tallybus/store/store';

export interface Connections {
  bus: Bus;
  store: Store;
  logger: Logger;
  env: Environment;
}

/** Only the gateway has an address. */
export type RunningService = Service & { url?: string };

type Loader = () => Promise<(connections: Connections) => Promise<RunningService>>;

/** Every service, in stages. A stage starts after the one that it calls, and stops before it. */
const stages: Record<string, Loader>[] = [
  {
    chart: async () => (await import('@tallybus/chart/service')).startChart,
    'sql-tool': async () => (await import('@tallybus/sql-tool/service')).startSqlTool,
    'mcp-broker': async () => (await import('@tallybus/mcp-broker/service')).startMcpBroker,
    rag: async () => (await import('@tallybus/rag/service')).startRag,
  },
  { supervisor: async () => (await import('@tallybus/supervisor/service')).startSupervisor },
  { gateway: async () => (await import('@tallybus/gateway/service')).startGateway },
];

const loaders: Record<string, Loader> = Object.assign({}, ...stages);

export const serviceNames = Object.keys(loaders);

export function loadService(name: string): ReturnType<Loader> {
  return (loaders[name] as Loader)();
}

/** Starts every service by way of `start`. If one fails, those that started are stopped. */
export async function startServices(
  start: (name: string) => Promise<RunningService>,
): Promise<Service & { url: string }> {
  const started: RunningService[][] = [];
  const stop = async (): Promise<void> => {
    for (const stage of started) await Promise.all(stage.map((service) => service.stop()));
  };
  for (const stage of stages) {
    const outcomes = await Promise.allSettled(Object.keys(stage).map(start));
    started.unshift(outcomes.flatMap((outcome) => ('value' in outcome ? [outcome.value] : [])));
    const failure = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failure) {
      await stop();
      throw failure.reason;
    }
  }
  return { url: started.flat().find(({ url }) => url)?.url as string, stop };
}

export function startInProcess(connections: Connections): Promise<Service & { url: string }> {
  return startServices((name) => startServiceHere(name, connections));
}

export async function startServiceHere(
  name: string,
  connections: Connections,
): Promise<RunningService> {
  const start = await loadService(name);
  return start({ ...connections, logger: connections.logger.child({ service: name }) });
}
