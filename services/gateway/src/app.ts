import websocket from '@fastify/websocket';
import { verifyAccessValuesOverBus } from '@tallybus/authorization/access-values';
import { createValidationError } from '@tallybus/contracts/validate';
import { fastify } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { z } from 'zod';
import { requireLogin } from './auth/require-login.ts';
import { registerAuthRoutes } from './auth/routes.ts';
import { registerSsoRoutes } from './auth/sso/routes.ts';
import { registerResourceRoutes } from './crud/resource-routes.ts';
import { registerAgentRoutes } from './features/agents/routes.ts';
import { registerApiKeyRoutes } from './features/api-keys/routes.ts';
import { registerAuditRoutes } from './features/audit/routes.ts';
import { registerConfigFileRoutes } from './features/config-files/routes.ts';
import { registerPinRoutes } from './features/dashboards/routes.ts';
import { registerDataSourceRoutes } from './features/data-sources/routes.ts';
import { registerEmbeddingRoutes } from './features/embedding/routes.ts';
import { registerKnowledgeRoutes } from './features/knowledge/routes.ts';
import { registerMcpToolRoutes } from './features/mcp-tools/routes.ts';
import { registerModelRoutes } from './features/models/routes.ts';
import { registerReportRoutes } from './features/reports/routes.ts';
import { registerResultRoutes } from './features/results/routes.ts';
import { registerRoleRoutes } from './features/roles/routes.ts';
import { registerApprovalRoutes } from './features/runs/approval-routes.ts';
import { registerRunRoutes } from './features/runs/routes.ts';
import { registerMessageRoutes } from './features/sessions/routes.ts';
import { registerTenantRoutes } from './features/tenants/routes.ts';
import { registerUsageRoutes } from './features/usage/routes.ts';
import { registerProfileRoutes } from './features/users/profile-routes.ts';
import { registerUserRoutes } from './features/users/routes.ts';
import { registerWorkflowRoutes } from './features/workflows/routes.ts';
import type { App, Gateway } from './gateway.ts';
import { registerBodyParsers } from './http/bodies.ts';
import { setBrowserPolicy } from './http/browser-policy.ts';
import { registerDocsRoutes } from './http/docs-routes.ts';
import { createErrorSender, registerErrorHandlers } from './http/errors.ts';
import { registerHealthRoutes } from './http/health-routes.ts';
import { readNetworkSettings } from './http/network-settings.ts';
import { createPrefixRemover } from './http/path-prefix.ts';
import { registerWebAppRoutes } from './http/web-app-routes.ts';
import { registerMcpServerRoutes } from './protocols/mcp/routes.ts';
import { registerOpenAiRoutes } from './protocols/openai/routes.ts';
import { registerChatRoutes } from './protocols/ruoyi/routes.ts';
import { registerSocketRoutes } from './protocols/websocket/routes.ts';

const maxFrameBytes = 256 * 1024;

const routeGroups = [
  registerHealthRoutes,
  registerAuthRoutes,
  registerSsoRoutes,
  registerProfileRoutes,
  registerApiKeyRoutes,
  registerEmbeddingRoutes,
  registerUserRoutes,
  registerRoleRoutes,
  registerTenantRoutes,
  registerMessageRoutes,
  registerRunRoutes,
  registerAuditRoutes,
  registerUsageRoutes,
  registerModelRoutes,
  registerDataSourceRoutes,
  registerAgentRoutes,
  registerMcpToolRoutes,
  registerKnowledgeRoutes,
  registerReportRoutes,
  registerConfigFileRoutes,
  registerWorkflowRoutes,
  registerResultRoutes,
  registerPinRoutes,
  registerChatRoutes,
  registerApprovalRoutes,
  registerSocketRoutes,
  registerOpenAiRoutes,
  registerMcpServerRoutes,
];

export async function buildApp(gateway: Gateway): Promise<App> {
  verifyAccessValuesOverBus(gateway.store.db, gateway.bus);
  const network = readNetworkSettings(gateway.env);
  const app = fastify({
    trustProxy: network.trustedProxies.length > 0 && network.trustedProxies,
    frameworkErrors: createErrorSender(gateway.logger),
    rewriteUrl: createPrefixRemover(network.publicUrl),
    routerOptions: { maxParamLength: 8000 },
  }).withTypeProvider<ZodTypeProvider>();
  app.setValidatorCompiler<z.ZodType>(({ schema }) => (input) => {
    const { data, error } = schema.safeParse(input);
    return error ? { error: createValidationError(error) } : { value: data };
  });
  // A route's `response` schema types and documents it. Parsing each reply again would only cost.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  await app.register(websocket, { options: { maxPayload: maxFrameBytes } });
  registerBodyParsers(app);
  registerErrorHandlers(app, gateway.logger);
  await setBrowserPolicy(app, network);
  requireLogin(app, gateway);
  registerWebAppRoutes(app);
  registerDocsRoutes(app, network.publicUrl);
  for (const resource of gateway.resources) registerResourceRoutes(app, gateway, resource);
  for (const addRoutes of routeGroups) addRoutes(app, gateway);
  return app;
}
