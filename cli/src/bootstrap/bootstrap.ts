import { TallybusError } from '@tallybus/contracts/errors';
import { defaultTenantId } from '@tallybus/contracts/identity';
import type { Environment } from '@tallybus/runtime/settings';
import { changeConfiguration } from '@tallybus/store/configuration';
import { serverErrorCode } from '@tallybus/store/database';
import { migrate } from '@tallybus/store/migrate';
import type { Store } from '@tallybus/store/store';
import { readAgentSource, saveAgentSource } from './agent-source.ts';
import { demoAddress, findDemoAgents, followDemoServer } from './demo.ts';
import { bindModel, readModel } from './model.ts';
import { ensureOperator } from './operator.ts';
import type { Writer } from './records.ts';

interface BootstrapOptions {
  env: Environment;
  /** Where to load the demo, with the rights to create that database and an account. */
  demoDatabaseUrl?: string;
  /** False leaves out the demo's generated shop. */
  shop?: boolean;
  /** Called once ever, if the first password was generated. */
  showPassword(password: string): void;
}

export interface Bootstrapped {
  operatorId: string;
  /** The agent on the source of `AGENT_DB_URL`, or else the demo's. */
  defaultAgentId?: string;
  demoAgentId?: string;
}

/** Migrates, then stores what the settings describe. A later run writes only changed settings. */
export async function bootstrap(
  store: Store,
  { env, demoDatabaseUrl, shop, showPassword }: BootstrapOptions,
): Promise<Bootstrapped> {
  const [model, source] = [readModel(env), readAgentSource(env)];
  await migrate(store).catch(explainClash);

  const change = <Result>(write: (writer: Writer) => Promise<Result>): Promise<Result> =>
    changeConfiguration(store.db, defaultTenantId, (db) => write({ db, secrets: store.secrets }));
  const { operatorId, password } = await change(({ db }) => ensureOperator(db, env));
  if (password) showPassword(password);

  const demo = demoDatabaseUrl && demoAddress(demoDatabaseUrl);
  const demoAgentIds = demo
    ? ((await findDemoAgents(store.db, demo)) ??
      (await (
        await import('./load-demo.ts')
      ).loadDemo({ store, env, operatorId }, { databaseUrl: demoDatabaseUrl, shop })))
    : [];
  const [demoAgentId] = demoAgentIds;

  return change(async (writer) => {
    if (demo) await followDemoServer(writer, demo);
    const ownAgentId = await saveAgentSource(writer, source);
    if (model) await bindModel(writer, model, demoAgentIds.concat(ownAgentId ?? []));
    return { operatorId, demoAgentId, defaultAgentId: ownAgentId ?? demoAgentId };
  });
}

function explainClash(cause: unknown): never {
  if (serverErrorCode(cause) !== 'ER_TABLE_EXISTS_ERROR') throw cause;
  const message =
    'The control database has tables that this version of Tallybus did not make. Point TALLYBUS_DATABASE_URL at an empty database or, for the embedded stack, use a new data folder.';
  throw new TallybusError('conflict', message, { cause });
}
