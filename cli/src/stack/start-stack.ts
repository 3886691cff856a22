import { combineServices, type Service } from '@tallybus/runtime/service';
import type { Environment } from '@tallybus/runtime/settings';
import { getDigest } from '../bootstrap/settings-digest.ts';
import type { DataDirectory, StackConnectionInfo } from './data-directory.ts';
import { startEmbeddedServers } from './embedded-servers.ts';
import { loadService, serviceNames } from './services.ts';

export interface StackOptions {
  env: Environment;
  split?: boolean;
  /** Where the services log, instead of stderr. */
  logFile?: string;
}

/** Everything that `up` runs. The caller owns the folder; stopping lets go of it. */
export async function startStack(
  folder: DataDirectory,
  options: StackOptions,
): Promise<Service & { card: StackConnectionInfo }> {
  // Loading code takes about as long as starting the servers, so the two overlap.
  const [servers, { startApplication }] = await Promise.all([
    startEmbeddedServers(folder, options.env),
    import('./application.ts'),
    ...(options.split ? [] : serviceNames.map(loadService)),
  ]);
  const env = { ...options.env, ...servers.settings };
  const demo = !options.env.TALLYBUS_DATABASE_URL;
  const application = await startApplication({ ...options, env, demo }).catch(async (error) => {
    await servers.stop();
    throw error;
  });

  const { url, operatorId, defaultAgentId } = application;
  const settings = { ...servers.settings, TALLYBUS_REDIS_URL: env.TALLYBUS_REDIS_URL };
  const card = { url, settings, operatorId, defaultAgentId, bootstrapDigest: getDigest(env) };
  folder.publish(card);
  return {
    card,
    async stop() {
      folder.removeConnectionInfo();
      await combineServices(application, servers).stop();
      folder.release();
    },
  };
}
