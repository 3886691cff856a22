import { listSkills } from '@tallybus/contracts/skills';
import { z } from 'zod';
import { listQuerySchema } from '../../crud/listing.ts';
import { createLister } from '../../crud/read.ts';
import { viewSchema } from '../../crud/view.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { agentResource } from './resource.ts';
import { agentOptionSchema, listAgentOptions, skillOptionSchema } from './service.ts';

export function registerAgentRoutes(app: App, gateway: Gateway): void {
  const listAgents = createLister(agentResource);

  app.get(
    '/agent/agent/queryList',
    {
      config: { permission: 'agent:agent:list' },
      schema: {
        summary: 'List agents without paging',
        querystring: listQuerySchema(agentResource),
        response: okSchema(z.array(viewSchema(agentResource))),
      },
    },
    async ({ caller, query }) =>
      ok((await listAgents(caller, { ...query, pageSize: undefined })).rows),
  );

  app.get(
    '/agent/agent/agentOptions',
    {
      schema: {
        summary: 'The agents that you may ask',
        response: okSchema(z.array(agentOptionSchema)),
      },
    },
    async ({ caller }) => ok(await listAgentOptions(caller)),
  );

  app.get(
    '/agent/agent/skillOptions',
    {
      config: { permission: 'agent:agent:list' },
      schema: {
        summary: 'The skills that an agent can select',
        response: okSchema(z.array(skillOptionSchema)),
      },
    },
    async () => {
      const { skills } = await gateway.bus
        .request(listSkills, {}, { noResponderTimeoutMs: 1000 })
        .catch((err: unknown) => {
          // As in RuoYi, the list is then empty.
          gateway.logger.warn({ err }, 'skills were not listed');
          return { skills: [] };
        });
      return ok(skills.map((skill) => skillOptionSchema.parse(skill)));
    },
  );
}
