import { setTimeout as sleep } from 'node:timers/promises';
import { documentStatus, type Passage, type SearchOverrides } from '@tallybus/contracts/knowledge';

interface Client {
  call<Data>(method: string, path: string, body?: unknown): Promise<Data>;
}

export interface ListedDocument {
  id: string;
  name: string;
  status: number;
  failureReason: string | null;
  fragmentCount: number;
}

/** One knowledge base, through the public API. */
export class KnowledgeApi {
  readonly id: string;
  readonly #client: Client;

  constructor(client: Client, id: string) {
    this.#client = client;
    this.id = id;
  }

  static async create(client: Client, fields: object = {}): Promise<KnowledgeApi> {
    const id = await client.call<string>('POST', '/system/info', { name: 'Handbook', ...fields });
    return new KnowledgeApi(client, id);
  }

  upload(name: string, content: string | Uint8Array, autoParse = true): Promise<string> {
    const form = new FormData();
    form.set('file', new Blob([Buffer.from(content)]), name);
    form.set('knowledgeId', this.id);
    form.set('autoParse', String(autoParse));
    return this.#client.call('POST', '/system/attach/upload', form);
  }

  /** The base's documents, once none is being parsed. */
  async settled(pollMs = 25): Promise<ListedDocument[]> {
    const list = async (filter: string): Promise<ListedDocument[]> => {
      const path = `/system/attach/list?knowledgeId=${this.id}&${filter}`;
      return (await this.#client.call<{ rows: ListedDocument[] }>('GET', path)).rows;
    };
    while ((await list(`status=${documentStatus.parsing}&pageSize=1`)).length) await sleep(pollMs);
    return list('');
  }

  search(query: string, overrides: SearchOverrides = {}): Promise<Passage[]> {
    const body = { knowledgeId: this.id, query, ...overrides };
    return this.#client.call('POST', '/system/fragment/retrieval', body);
  }
}
