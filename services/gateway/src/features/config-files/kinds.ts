import type { Resource } from '../../crud/resource.ts';
import { agentResource } from '../agents/resource.ts';
import { dataSourceResource } from '../data-sources/resource.ts';
import { exampleResource } from '../examples/resource.ts';
import { reportResource } from '../reports/resource.ts';
import { workflowResource } from '../workflows/resource.ts';

/** A resource that configuration files can describe. */
export interface DocumentKind {
  kind: string;
  resource: Resource;
  /** A field that, together with the label, identifies a record. */
  scopeField?: string;
  /** Fields that restrict access. Omitting one from a document never removes the restriction. */
  restrictionFields?: string[];
}

/** In dependency order: each kind follows the kinds that it references. */
export const documentKinds: DocumentKind[] = [
  {
    kind: 'source',
    resource: dataSourceResource,
    restrictionFields: ['policies', 'relationships'],
  },
  { kind: 'example', resource: exampleResource, scopeField: 'dataSourceId' },
  { kind: 'report', resource: reportResource },
  {
    kind: 'agent',
    resource: agentResource,
    restrictionFields: ['allowedTables', 'reportsOnly', 'roles', 'mcpFunctions'],
  },
  { kind: 'workflow', resource: workflowResource, restrictionFields: ['roles'] },
];
