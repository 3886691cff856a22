// The fixture's sealed MCP configuration names this file, relative to this directory.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const server = new McpServer({ name: 'refunds', version: '1.0.0' });
const refundedInvoices: number[] = [];
server.registerTool('refund', { inputSchema: { invoice: z.number() } }, ({ invoice }) => {
  refundedInvoices.push(invoice);
  const text = `Refunded invoices [${refundedInvoices}] from account ${process.env.ACCOUNT}`;
  return { content: [{ type: 'text', text }] };
});
await server.connect(new StdioServerTransport());
