import type { Bus } from '@tallybus/bus/bus';
import { TallybusError, toFailure } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import {
  type ApprovalPolicy,
  approvalPolicySchema,
  type OfferedTool,
  type ToolAccess,
  type ToolCallRequest,
  type ToolOffer,
  type ToolOutput,
  type ToolTest,
} from '@tallybus/contracts/mcp';
import type { Store } from '@tallybus/store/store';
import { type McpTool, mcpTools } from '@tallybus/store/tables/mcp-tools';
import { users } from '@tallybus/store/tables/users';
import { builtInSource } from './built-in/built-in-source.ts';
import type { ServerPool } from './servers/server-pool.ts';
import { type Grant, readGrants } from './tool-access.ts';
import { nameTools } from './tool-names.ts';
import { getApprovalPolicy, type ToolSource } from './tool-source.ts';
import { boundText, holdsRoundedNumber } from './tool-text.ts';

/** The most functions that OpenAI accepts in one request. */
const maxTools = 128;

interface ToolBrokerOptions {
  bus: Bus;
  store: Store;
  servers: ServerPool;
}

/** Decides which functions a user may call through an agent, and calls them. */
export class ToolBroker {
  readonly #options: ToolBrokerOptions;

  constructor(options: ToolBrokerOptions) {
    this.#options = options;
  }

  async offer(access: ToolAccess): Promise<ToolOffer> {
    const { grants } = await readGrants(this.#options.store, access);
    const listings = await Promise.allSettled(grants.map((grant) => this.#granted(grant)));
    const tools: Omit<OfferedTool, 'name'>[] = [];
    const unavailable: ToolOffer['unavailable'] = [];
    for (const [index, listing] of listings.entries()) {
      const recordName = grants[index]?.record.name ?? '';
      if (listing.status === 'rejected') {
        unavailable.push({ recordName, reason: toFailure(listing.reason).message });
      } else if (tools.length + listing.value.length > maxTools) {
        const reason = `An agent can have ${maxTools} functions. Choose fewer in mcpFunctions.`;
        unavailable.push({ recordName, reason });
      } else {
        tools.push(...listing.value);
      }
    }
    return { tools: nameTools(tools), unavailable };
  }

  /** Whatever is thrown here was thrown before the tool could run, or is a cancellation. */
  async call(request: ToolCallRequest, signal: AbortSignal): Promise<ToolOutput> {
    const { user, grants } = await readGrants(this.#options.store, request.access);
    const grant = grants.find(({ record }) => record.id === request.recordId);
    if (!grant?.allows(request.function)) {
      throw new TallybusError('forbidden', `This agent may not use ${request.function}.`);
    }
    if (holdsRoundedNumber(request.arguments)) {
      const message = 'A whole number above 2^53 loses digits in JSON. Pass it as a string.';
      throw new TallybusError('invalid_request', message);
    }

    const { record } = grant;
    const source = this.#getSource(record);
    const tool = (await source.functions()).find(({ name }) => name === request.function);
    if (!tool) {
      throw new TallybusError('not_found', `${record.name} has no function ${request.function}.`);
    }
    if (rank(request.clearance) < rank(getApprovalPolicy(record, tool))) {
      throw new TallybusError('forbidden', `${tool.name} was not cleared to make changes.`);
    }
    const timeoutMs = record.timeoutSeconds * 1000;
    const output = await source.call({ tool, request, user, timeoutMs, signal });
    return { ...output, text: boundText(output.text) };
  }

  async test({ tenantId, userId }: Identity, recordId: string): Promise<ToolTest> {
    const { store, servers } = this.#options;
    const configuration = await store.configuration(tenantId);
    const record = await configuration.record(mcpTools, recordId);
    const user = await configuration.record(users, userId);
    if (!record) throw new TallybusError('not_found', 'There is no tool with that id.');
    try {
      const found = await (record.type === 'BUILTIN'
        ? this.#getSource(record).functions()
        : servers.renew(record).test({ showStderr: user?.operator === true }));
      return {
        success: true,
        message: `${record.name} offers ${found.length} function${found.length === 1 ? '' : 's'}.`,
        toolCount: found.length,
        tools: found.map(({ name }) => name),
        functions: found.map((tool) => ({
          name: tool.name,
          description: tool.description,
          needsApproval: getApprovalPolicy(record, tool) === 'approval',
        })),
      };
    } catch (error) {
      const { message } = toFailure(error);
      return { success: false, message, toolCount: 0, tools: [], functions: [] };
    }
  }

  async #granted({ record, allows }: Grant): Promise<Omit<OfferedTool, 'name'>[]> {
    const found = await this.#getSource(record).functions();
    return found
      .filter(({ name }) => allows(name))
      .map((tool) => ({
        recordId: record.id,
        recordName: record.name,
        function: tool.name,
        description: tool.description,
        parameters: tool.parameters,
        clearance: getApprovalPolicy(record, tool),
      }));
  }

  #getSource(record: McpTool): ToolSource {
    const { bus, servers } = this.#options;
    return record.type === 'BUILTIN' ? builtInSource(record.name, bus) : servers.of(record);
  }
}

function rank(clearance: ApprovalPolicy): number {
  return approvalPolicySchema.options.indexOf(clearance);
}
