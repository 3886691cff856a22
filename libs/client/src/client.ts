import type { ChartOption, ChartSpec } from '@tallybus/contracts/chart';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { reportRequestSchema } from '@tallybus/contracts/report-request';
import type { Fields } from '@tallybus/contracts/workflow/fields';
import type { ConnectionOptions, Socket } from './connection.ts';
import { HttpClient } from './http-client.ts';
import { Resource } from './resource.ts';
import { type ChatFrame, RunSocket } from './run-socket.ts';
import type { RunStream } from './run-stream.ts';

export type { Page, RequestOptions } from './http-client.ts';

type SocketClass = new (url: string) => Socket;

export interface ClientOptions extends ConnectionOptions {
  /** The gateway's address, such as `http://127.0.0.1:6039`. */
  url: string;
  /** An API key, or a login's token. */
  token?: string;
  /** The default is the global one. */
  WebSocket?: SocketClass;
}

export type Question = Omit<ChatFrame, 'type' | 'requestId'> & { requestId?: string };

export interface AgentOption {
  id: string;
  agentName: string;
  agentDescribe: string | null;
  suggestedQuestions: string[];
}

export interface WorkflowOption {
  id: string;
  name: string;
  description: string | null;
  inputs: Fields;
}

export type ReportRequest = (typeof reportRequestSchema)['_input'];

export interface ReportAnswer {
  result: ReportData;
  chart?: { spec: ChartSpec; option: ChartOption };
  noData?: string;
}

export class TallybusClient extends HttpClient {
  readonly #options: ClientOptions;
  #socket: RunSocket | undefined;

  constructor(options: ClientOptions) {
    super(options);
    this.#options = options;
  }

  async login(username: string, password: string, tenantId?: string): Promise<void> {
    const credentials = { username, password, tenantId };
    const login = await this.call<{ access_token: string }>('POST', '/auth/login', credentials);
    this.token = login.access_token;
    // An open socket would go on as the user before.
    this.close();
  }

  /** The records under a path such as `/agent/datasource`. */
  resource<Row extends object = Record<string, unknown>>(path: string): Resource<Row> {
    return new Resource(this, path);
  }

  /** Those that you may ask. */
  agents(): Promise<AgentOption[]> {
    return this.call('GET', '/agent/agent/agentOptions');
  }

  /** Those that you may run. */
  workflows(): Promise<WorkflowOption[]> {
    return this.call('GET', '/agent/workflow/options');
  }

  /** All of its rows, where a `table` event had only the first page. */
  result(id: string): Promise<ReportData> {
    return this.call('GET', `/agent/result/${encodeURIComponent(id)}`);
  }

  runReport(id: string, request: ReportRequest): Promise<ReportAnswer> {
    return this.call('POST', `/agent/report/${encodeURIComponent(id)}/run`, request);
  }

  createSession(sessionTitle = ''): Promise<string> {
    return this.call('POST', '/system/session', { sessionTitle });
  }

  /** Resolves when the gateway has accepted the question. */
  async ask(question: Question): Promise<RunStream> {
    const requestId = question.requestId ?? newRequestId();
    return this.#connected().ask({ ...question, type: 'chat', requestId });
  }

  subscribe(runId: string, after = 0): RunStream {
    return this.#connected().subscribe(runId, after);
  }

  cancel(runId: string): void {
    this.#connected().cancel(runId);
  }

  /** Answers an `approval` event. Rejects with `conflict` if it has been decided otherwise. */
  approve(runId: string, callId: string, approved: boolean): Promise<void> {
    return this.call('POST', `/agent/run/${runId}/approve`, { callId, approved });
  }

  /** Runs go on without it. In Node, an open socket keeps the process alive. */
  close(): void {
    this.#socket?.close();
  }

  #connected(): RunSocket {
    if (!this.#socket || this.#socket.closed) {
      const WebSocket = this.#options.WebSocket ?? globalThis.WebSocket;
      const dial = (): Socket => new WebSocket(`${this.url.replace(/^http/, 'ws')}/ws`);
      this.#socket = new RunSocket(dial, this.token ?? '', this.#options);
    }
    return this.#socket;
  }
}

/** Browsers have no `randomUUID` on a page that was served over plain HTTP. */
function newRequestId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
