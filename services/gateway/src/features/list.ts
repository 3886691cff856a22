import type { Resource } from '../crud/resource.ts';
import { agentResource } from './agents/resource.ts';
import { pinResource } from './dashboards/resource.ts';
import { dataSourceResource } from './data-sources/resource.ts';
import { exampleResource } from './examples/resource.ts';
import { knowledgeBaseResource } from './knowledge/base-resource.ts';
import { chunkResource } from './knowledge/chunk-resource.ts';
import { documentResource } from './knowledge/document-resource.ts';
import { mcpToolResource } from './mcp-tools/resource.ts';
import { providerResource } from './models/provider-resource.ts';
import { modelResource } from './models/resource.ts';
import { reportResource } from './reports/resource.ts';
import { roleResource } from './roles/resource.ts';
import { sessionResource } from './sessions/resource.ts';
import { userResource } from './users/resource.ts';
import { workflowResource } from './workflows/resource.ts';

/** Each resource gets CRUD routes, and blocks deletion of the records that it references. */
export const resources: Resource[] = [
  // A resource comes after those that it refers to.
  roleResource,
  userResource,
  providerResource,
  modelResource,
  dataSourceResource,
  mcpToolResource,
  knowledgeBaseResource,
  documentResource,
  chunkResource,
  reportResource,
  exampleResource,
  agentResource,
  workflowResource,
  sessionResource,
  pinResource,
];
