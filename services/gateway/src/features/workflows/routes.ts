import { TallybusError } from '@tallybus/contracts/errors';
import { recordId } from '@tallybus/contracts/ids';
import { problemSchema } from '@tallybus/contracts/workflow/definition';
import { z } from 'zod';
import { changeOwn } from '../../crud/change.ts';
import { idParams } from '../../crud/params.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { checkWorkflow } from './check-workflow.ts';
import { workflowOptionSchema, workflowResource } from './resource.ts';
import { ruoyiWorkflowSchema, toRuoyiWorkflow } from './ruoyi-workflow.ts';
import { listRunnableWorkflows } from './service.ts';

const searchQuerySchema = z.object({
  keyword: z.string().max(200).default(''),
  currentPage: z.coerce.number().int().min(1).default(1),
  pageSize: z.coerce.number().int().min(1).max(1000).default(20),
});

const searchResultSchema = z.object({
  records: z.array(ruoyiWorkflowSchema),
  total: z.int(),
  size: z.int(),
  current: z.int(),
  pages: z.int(),
});

export function registerWorkflowRoutes(app: App, gateway: Gateway): void {
  const { path, permission } = workflowResource;

  app.post(
    `${path}/validate`,
    {
      config: { permission: `${permission}:add` },
      schema: {
        summary: "List a definition's problems, without saving it",
        body: z.object({ agentId: recordId.optional(), definition: z.unknown() }),
        response: okSchema(z.object({ problems: z.array(problemSchema) })),
      },
    },
    async ({ caller, body }) =>
      ok({ problems: await changeOwn(gateway, caller, (change) => checkWorkflow(change, body)) }),
  );

  app.get(
    `${path}/options`,
    {
      schema: {
        summary: 'The workflows that you may run',
        response: okSchema(z.array(workflowOptionSchema)),
      },
    },
    async ({ caller }) =>
      ok(
        (await listRunnableWorkflows(caller)).map(
          ({ id, name, description, suggestedQuestions, definition: { inputs = {} } }) => ({
            id,
            name,
            description,
            suggestedQuestions,
            inputs,
          }),
        ),
      ),
  );

  registerRuoyiWorkflowRoutes(app);
}

function registerRuoyiWorkflowRoutes(app: App): void {
  app.get(
    '/workflow/public/search',
    {
      schema: {
        summary: "The workflows that you may run, for RuoYi's client",
        querystring: searchQuerySchema,
        response: okSchema(searchResultSchema),
      },
    },
    async ({ caller, query: { keyword, currentPage: current, pageSize: size } }) => {
      const matches = (await listRunnableWorkflows(caller)).filter(({ name }) =>
        name.toLowerCase().includes(keyword.trim().toLowerCase()),
      );
      const records = matches.slice((current - 1) * size, current * size).map(toRuoyiWorkflow);
      const total = matches.length;
      return ok({ records, total, size, current, pages: Math.ceil(total / size) });
    },
  );

  app.get(
    '/workflow/public/:id',
    {
      schema: {
        summary: "A workflow's inputs, for RuoYi's client",
        params: idParams,
        response: okSchema(ruoyiWorkflowSchema),
      },
    },
    async ({ caller, params }) => {
      const workflow = (await listRunnableWorkflows(caller)).find(({ id }) => id === params.id);
      if (workflow) return ok(toRuoyiWorkflow(workflow));
      throw new TallybusError('workflow_not_found', `You can run no workflow ${params.id}.`);
    },
  );
}
