import { z } from 'zod';
import { identitySchema } from './identity.ts';
import { resultWithSnapshotsSchema } from './sql.ts';
import { defineRequest } from './subject.ts';

/** Who uses tools, and through which agent, whose selection decides which. */
export const toolAccessSchema = identitySchema.extend({ agentId: z.string() });
export type ToolAccess = z.infer<typeof toolAccessSchema>;

/**
 * What must precede a call. `read`: nothing. `write`: a logged intent, since it must never be
 * repeated. `approval`: that, and the user's consent.
 */
export const approvalPolicySchema = z.enum(['read', 'write', 'approval']);
export type ApprovalPolicy = z.infer<typeof approvalPolicySchema>;

export const offeredToolSchema = z.object({
  /** What the model calls it: unique among the agent's tools, and valid for every provider. */
  name: z.string(),
  recordId: z.string(),
  recordName: z.string(),
  /** The server's own name for it. */
  function: z.string(),
  description: z.string(),
  parameters: z.record(z.string(), z.unknown()),
  clearance: approvalPolicySchema,
});
export type OfferedTool = z.infer<typeof offeredToolSchema>;

/** A server that cannot be reached is named in `unavailable`; it does not fail the request. */
export const listTools = defineRequest({
  name: 'tallybus.mcp.list',
  request: z.object({ access: toolAccessSchema }),
  reply: z.object({
    tools: z.array(offeredToolSchema),
    unavailable: z.array(z.object({ recordName: z.string(), reason: z.string() })),
  }),
  idempotent: true,
});
export type ToolOffer = z.infer<typeof listTools.reply>;

export const toolOutputSchema = z.object({
  /** `unknown`: a call with side effects was sent, and no answer came. */
  status: z.enum(['ok', 'failed', 'unknown']),
  text: z.string(),
  /** The stored result behind the text, when a built-in tool queried the data source. */
  query: resultWithSnapshotsSchema.optional(),
});
export type ToolOutput = z.infer<typeof toolOutputSchema>;

export const callTool = defineRequest({
  name: 'tallybus.mcp.call',
  request: z.object({
    access: toolAccessSchema,
    recordId: z.string(),
    function: z.string(),
    arguments: z.record(z.string(), z.unknown()),
    /** What did precede it. The call is refused if the function needs more by now. */
    clearance: approvalPolicySchema,
    dataSourceId: z.string().optional(),
    runId: z.string().optional(),
  }),
  reply: toolOutputSchema,
  idempotent: false,
});
export type ToolCallRequest = z.infer<typeof callTool.request>;

export const toolTestSchema = z.object({
  success: z.boolean(),
  message: z.string(),
  toolCount: z.int(),
  tools: z.array(z.string()),
  functions: z.array(
    z.object({ name: z.string(), description: z.string(), needsApproval: z.boolean() }),
  ),
});
export type ToolTest = z.infer<typeof toolTestSchema>;

/** Connects afresh and lists the record's functions, whether or not it is enabled. */
export const testTool = defineRequest({
  name: 'tallybus.mcp.test',
  request: z.object({ identity: identitySchema, recordId: z.string() }),
  reply: toolTestSchema,
  idempotent: true,
});

export const listBuiltInTools = defineRequest({
  name: 'tallybus.mcp.builtins',
  request: z.object({}),
  reply: z.object({ tools: z.array(z.object({ name: z.string(), description: z.string() })) }),
  idempotent: true,
});
