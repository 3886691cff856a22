import type { ApprovalPolicy, ToolCallRequest, ToolOutput } from '@tallybus/contracts/mcp';
import type { McpTool } from '@tallybus/store/tables/mcp-tools';
import type { User } from '@tallybus/store/tables/users';

export interface ToolFunction {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
  readOnly: boolean;
}

export interface Invocation {
  tool: ToolFunction;
  request: ToolCallRequest;
  user: User;
  timeoutMs: number;
  signal: AbortSignal;
}

/** What stands behind a record: an MCP server, or a built-in tool. */
export interface ToolSource {
  functions(): Promise<ToolFunction[]>;
  call(invocation: Invocation): Promise<ToolOutput>;
}

export function getApprovalPolicy({ autoApprove }: McpTool, tool: ToolFunction): ApprovalPolicy {
  if (tool.readOnly) return 'read';
  return autoApprove.includes('*') || autoApprove.includes(tool.name) ? 'write' : 'approval';
}
