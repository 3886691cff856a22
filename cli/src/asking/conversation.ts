import type { Question, TallybusClient } from '@tallybus/client/client';
import { TallybusError } from '@tallybus/contracts/errors';
import { listNames, type Named, pickByName } from '@tallybus/runtime/pick-by-name';
import { readIfPresent, writePrivateFile } from '@tallybus/servers/private-files';
import type { DataDirectory } from '../stack/data-directory.ts';
import type { Target } from '../stack/with-client.ts';

export interface ConversationOptions {
  url?: string;
  agent?: string;
  workflow?: string;
  /** The workflow's inputs, by name. */
  input?: Record<string, string>;
  continue?: boolean;
}

interface Remembered {
  /** Absent for the data folder's own stack, whose port may change. */
  url?: string;
  sessionId: string;
  agentId?: string;
}

type Answerer = Pick<Question, 'agentId' | 'enableWorkFlow' | 'workFlowRunner'>;

/** A session and who answers in it. Its first question creates it, and `--continue` finds it. */
export class Conversation {
  readonly target: Target;
  readonly #options: ConversationOptions;
  readonly #answerer: Answerer;
  #sessionId: string | undefined;

  private constructor(
    target: Target,
    options: ConversationOptions,
    { sessionId, ...answerer }: Answerer & { sessionId?: string },
  ) {
    this.target = target;
    this.#options = options;
    this.#answerer = answerer;
    this.#sessionId = sessionId;
  }

  static async open(target: Target, options: ConversationOptions): Promise<Conversation> {
    const { client, folder } = target;
    const { agent, workflow, input: inputs } = options;
    const { sessionId, agentId: lastAgentId } = options.continue ? recall(folder, options.url) : {};
    if (workflow !== undefined) {
      const workFlowRunner = { uuid: await findWorkflow(client, workflow), inputs };
      return new Conversation(target, options, { sessionId, enableWorkFlow: true, workFlowRunner });
    }
    const agentId = agent
      ? await findAgent(client, agent)
      : (lastAgentId ?? (await usualAgent(target)));
    return new Conversation(target, options, { sessionId, agentId });
  }

  async question(content: string): Promise<Question> {
    const { client, folder } = this.target;
    this.#sessionId ??= await client.createSession([...content].slice(0, 60).join(''));
    const asked = { sessionId: this.#sessionId, ...this.#answerer };
    const remembered = {
      url: this.#options.url,
      sessionId: asked.sessionId,
      agentId: asked.agentId,
    };
    try {
      writePrivateFile(fileIn(folder), JSON.stringify(remembered));
    } catch (error) {
      // A remote gateway can be asked from a folder that cannot be written.
      if (this.#options.url === undefined) throw error;
    }
    return { ...asked, content };
  }

  startOver(): void {
    this.#sessionId = undefined;
  }
}

function fileIn(folder: DataDirectory): string {
  return folder.file('last-conversation.json');
}

function recall(folder: DataDirectory, url: string | undefined): Remembered {
  const last: Remembered | undefined = JSON.parse(readIfPresent(fileIn(folder)) ?? 'null');
  if (last && last.url === url) return last;
  const message = 'There is no earlier question to this gateway to continue from.';
  throw new TallybusError('session_not_found', message);
}

async function getAgents(client: TallybusClient): Promise<Named[]> {
  return (await client.agents()).map(({ id, agentName: name }) => ({ id, name }));
}

/** The stack's default, or a remote gateway's only agent. With none at all, it is plain chat. */
async function usualAgent({ client, card }: Target): Promise<string | undefined> {
  if (card) return card.defaultAgentId;
  const agents = await getAgents(client);
  if (agents.length <= 1) return agents[0]?.id;
  throw new TallybusError('invalid_request', `Choose one with --agent: ${listNames(agents)}.`);
}

export async function findAgent(client: TallybusClient, wanted: string): Promise<string> {
  const { found, problem } = pickByName(await getAgents(client), wanted, 'agent');
  if (found) return found.id;
  throw new TallybusError('agent_not_found', problem);
}

async function findWorkflow(client: TallybusClient, wanted: string): Promise<string> {
  const { found, problem } = pickByName(await client.workflows(), wanted, 'workflow');
  if (found) return found.id;
  throw new TallybusError('workflow_not_found', problem);
}
