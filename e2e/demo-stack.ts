import { startTestStack } from '@tallybus/cli/test-stack';
import { TallybusClient } from '@tallybus/client/client';
import type { RunEvent } from '@tallybus/contracts/events';
import { defaultTenantId as tenantId } from '@tallybus/contracts/identity';
import { changeConfiguration } from '@tallybus/store/configuration';
import { hashPassword } from '@tallybus/store/passwords';
import { agents } from '@tallybus/store/tables/agents';
import { users } from '@tallybus/store/tables/users';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { eq } from 'drizzle-orm';

/** The parts of a run that tests look at. */
export function inspect(events: RunEvent[]) {
  return {
    /** Such as `SqlAgent completed`. */
    steps: events.flatMap((it) => (it.type === 'step.finished' ? `${it.agent} ${it.status}` : [])),
    tables: events.flatMap((it) => (it.type === 'table' && !it.intermediate ? it.result : [])),
    charts: events.filter((it) => it.type === 'chart'),
  };
}

/** Every service and the demo, with a scripted model bound to the demo's agent. */
export async function startDemoStack(env = {}, options = {}) {
  const model = await startScriptedModel();
  const modelEnv = { TALLYBUS_MODEL: 'scripted', TALLYBUS_MODEL_URL: model.url };
  const stack = await startTestStack({ ...modelEnv, ...env }, options);
  const { url, client, store, demoAgentId: agentId } = stack;
  const clients: TallybusClient[] = [];
  const change = (write) => changeConfiguration(store.db, tenantId, write);

  return {
    ...stack,
    model,
    agentId,

    /** Asks the demo's agent in a new session, unless `fields` say otherwise, and waits. */
    async ask(content: string, fields = {}, asker = client) {
      const sessionId = fields.sessionId ?? (await asker.createSession());
      const stream = await asker.ask({ content, sessionId, agentId, ...fields });
      const { events, finished } = await stream.collect();
      return { sessionId, runId: stream.runId, events, finished, ...inspect(events) };
    },

    async copyAgent(fields): Promise<string> {
      const [{ id: _, ...demo }] = await store.db
        .select()
        .from(agents)
        .where(eq(agents.id, agentId));
      const [{ insertId }] = await change((db) => db.insert(agents).values({ ...demo, ...fields }));
      return String(insertId);
    },

    update(table, id: string, fields) {
      return change((db) => db.update(table).set(fields).where(eq(table.id, id)));
    },

    /** Gives a client that is logged in as the new user. */
    async addUser(userName: string, fields = {}): Promise<TallybusClient> {
      const password = crypto.randomUUID();
      const passwordHash = await hashPassword(password);
      const user = { tenantId, userName, passwordHash, roles: ['user'], attributes: {}, ...fields };
      await change((db) => db.insert(users).values(user));
      const added = new TallybusClient({ url });
      clients.push(added);
      await added.login(userName, password);
      return added;
    },

    async stop() {
      for (const added of clients) added.close();
      await model.stop();
      await stack.stop();
    },
  };
}
