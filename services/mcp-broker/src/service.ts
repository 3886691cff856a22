import type { Bus } from '@tallybus/bus/bus';
import { callTool, listBuiltInTools, listTools, testTool } from '@tallybus/contracts/mcp';
import { finishToolSignIn, startToolSignIn } from '@tallybus/contracts/mcp-oauth';
import { listSkills } from '@tallybus/contracts/skills';
import type { Logger } from '@tallybus/runtime/logger';
import { combineServices, type Service } from '@tallybus/runtime/service';
import type { Environment } from '@tallybus/runtime/settings';
import { AuditLog } from '@tallybus/store/audit';
import type { Store } from '@tallybus/store/store';
import { auditCall } from './audit-call.ts';
import { builtInTools } from './built-in/built-in-tools.ts';
import { ServerPool } from './servers/server-pool.ts';
import { SkillLibrary } from './skills/skill-library.ts';
import { ToolBroker } from './tool-broker.ts';

interface McpBrokerOptions {
  bus: Bus;
  store: Store;
  logger: Logger;
  env: Environment;
}

export async function startMcpBroker({
  bus,
  store,
  logger,
  env,
}: McpBrokerOptions): Promise<Service> {
  const servers = new ServerPool({ store, logger, env });
  const broker = new ToolBroker({ bus, store, servers });
  const audit = new AuditLog(store, logger);
  const skills = new SkillLibrary(env, logger);

  return combineServices(
    bus.serve(listTools, ({ access }) => broker.offer(access)),
    bus.serve(callTool, (request, { signal }) =>
      auditCall(audit, request, () => broker.call(request, signal)),
    ),
    bus.serve(testTool, ({ identity, recordId }) => broker.test(identity, recordId)),
    bus.serve(startToolSignIn, async (request) =>
      (await import('./oauth/sign-in.ts')).startSignIn(store, request),
    ),
    bus.serve(finishToolSignIn, async (request) =>
      (await import('./oauth/sign-in.ts')).finishSignIn(store, request),
    ),
    bus.serve(listBuiltInTools, () => ({
      tools: builtInTools.map(({ name, description }) => ({ name, description })),
    })),
    bus.serve(listSkills, async ({ names }) => ({ skills: await skills.list(names) })),
    servers,
    audit,
  );
}
