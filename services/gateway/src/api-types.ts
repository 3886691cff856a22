/**
 * The HTTP API's types, derived from the gateway's schemas for the web app. This module must
 * export only types, so that no server code enters the browser bundle.
 */
import type { z } from 'zod';
import type { agentResource } from './features/agents/resource.ts';
import type { agentOptionSchema, skillOptionSchema } from './features/agents/service.ts';
import type { apiKeyViewSchema } from './features/api-keys/service.ts';
import type { auditEntrySchema } from './features/audit/resource.ts';
import type { pinResource } from './features/dashboards/resource.ts';
import type { pinResultSchema } from './features/dashboards/service.ts';
import type { dataSourceResource } from './features/data-sources/resource.ts';
import type { dataSourceTestSchema } from './features/data-sources/service.ts';
import type { exampleResource } from './features/examples/resource.ts';
import type { knowledgeBaseResource } from './features/knowledge/base-resource.ts';
import type { chunkResource } from './features/knowledge/chunk-resource.ts';
import type { documentResource } from './features/knowledge/document-resource.ts';
import type { mcpToolResource, toolOptionSchema } from './features/mcp-tools/resource.ts';
import type { discoveredModelSchema } from './features/models/discover.ts';
import type { providerResource } from './features/models/provider-resource.ts';
import type { modelResource } from './features/models/resource.ts';
import type {
  modelOptionSchema,
  modelTestSchema,
  providerOptionSchema,
} from './features/models/service.ts';
import type { reportResource } from './features/reports/resource.ts';
import type { reportResponseSchema } from './features/reports/service.ts';
import type { chartResponseSchema } from './features/results/service.ts';
import type { roleResource } from './features/roles/resource.ts';
import type { ownRunSchema, runOutlineSchema } from './features/runs/history.ts';
import type { sessionResource } from './features/sessions/resource.ts';
import type { turnSchema } from './features/sessions/transcript.ts';
import type { newTenantSchema, tenantViewSchema } from './features/tenants/service.ts';
import type { usageRowSchema } from './features/usage/service.ts';
import type { userInfoSchema, userResource } from './features/users/resource.ts';
import type { workflowOptionSchema, workflowResource } from './features/workflows/resource.ts';

type TypedResource = { $types?: { response: unknown; request: unknown } };
type ResourceResponse<Resource extends TypedResource> = NonNullable<Resource['$types']>['response'];
type ResourceRequest<Resource extends TypedResource> = NonNullable<Resource['$types']>['request'];

export type AgentRecord = ResourceResponse<typeof agentResource>;
export type ChunkRecord = ResourceResponse<typeof chunkResource>;
export type DataSourceRecord = ResourceResponse<typeof dataSourceResource>;
export type DocumentRecord = ResourceResponse<typeof documentResource>;
export type ExampleRecord = ResourceResponse<typeof exampleResource>;
export type KnowledgeBaseRecord = ResourceResponse<typeof knowledgeBaseResource>;
export type ModelRecord = ResourceResponse<typeof modelResource>;
export type PinRecord = ResourceResponse<typeof pinResource>;
export type ProviderRecord = ResourceResponse<typeof providerResource>;
export type ReportRecord = ResourceResponse<typeof reportResource>;
export type RoleRecord = ResourceResponse<typeof roleResource>;
export type SessionRecord = ResourceResponse<typeof sessionResource>;
export type ToolRecord = ResourceResponse<typeof mcpToolResource>;
export type UserRecord = ResourceResponse<typeof userResource>;
export type WorkflowRecord = ResourceResponse<typeof workflowResource>;
export type ApiKeyRecord = z.output<typeof apiKeyViewSchema>;
export type TenantRecord = z.output<typeof tenantViewSchema>;

// Request bodies that have write-only fields, such as passwords.
export type DataSourceRequest = ResourceRequest<typeof dataSourceResource>;
export type ModelRequest = ResourceRequest<typeof modelResource>;
export type ToolRequest = ResourceRequest<typeof mcpToolResource>;
export type UserRequest = ResourceRequest<typeof userResource>;
export type NewTenantRequest = z.output<typeof newTenantSchema>;

export type AgentOption = z.output<typeof agentOptionSchema>;
export type ModelOption = z.output<typeof modelOptionSchema>;
export type ProviderOption = z.output<typeof providerOptionSchema>;
export type SkillOption = z.output<typeof skillOptionSchema>;
export type ToolOption = z.output<typeof toolOptionSchema>;
export type WorkflowOption = z.output<typeof workflowOptionSchema>;

export type AuditEntry = z.output<typeof auditEntrySchema>;
export type ChartResponse = z.output<typeof chartResponseSchema>;
export type DataSourceTestResult = z.output<typeof dataSourceTestSchema>;
export type DiscoveredModel = z.output<typeof discoveredModelSchema>;
export type ModelTestResult = z.output<typeof modelTestSchema>;
export type OwnRun = z.output<typeof ownRunSchema>;
export type PinResult = z.output<typeof pinResultSchema>;
export type ReportResult = z.output<typeof reportResponseSchema>;
export type RunOutline = z.output<typeof runOutlineSchema>;
export type TurnRecord = z.output<typeof turnSchema>;
export type UsageRow = z.output<typeof usageRowSchema>;
/** `user` is replaced because `viewSchema` returns an untyped object schema. */
export type UserInfo = Omit<z.output<typeof userInfoSchema>, 'user'> & { user: UserRecord };
