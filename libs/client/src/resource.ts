import type { HttpClient, Page, Query } from './http-client.ts';

/** The calls that every managed resource has. `Row` gives its fields, as /openapi.json lists them. */
export class Resource<Row extends object> {
  readonly #client: HttpClient;
  readonly #path: string;

  constructor(client: HttpClient, path: string) {
    this.#client = client;
    this.#path = path;
  }

  list(
    query?: Query & { pageNum?: number; pageSize?: number },
  ): Promise<Page<Row & { id: string }>> {
    return this.#client.call('GET', `${this.#path}/list`, undefined, { query });
  }

  get(id: string): Promise<Row & { id: string }> {
    return this.#client.call('GET', `${this.#path}/${encodeURIComponent(id)}`);
  }

  /** Gives the new record's id. */
  create(fields: Partial<Row>): Promise<string> {
    return this.#client.call('POST', this.#path, fields);
  }

  /** Fields that are left out keep their values. */
  async update(id: string, fields: Partial<Row>): Promise<void> {
    await this.#client.call('PUT', this.#path, { ...fields, id });
  }

  async remove(...ids: string[]): Promise<void> {
    await this.#client.call('DELETE', `${this.#path}/${ids.map(encodeURIComponent).join(',')}`);
  }
}
