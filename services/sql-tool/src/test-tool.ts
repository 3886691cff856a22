import type { DataAccess } from '@tallybus/contracts/data-access';
import { defaultTenantId as tenantId } from '@tallybus/contracts/identity';
import type { ReportData } from '@tallybus/contracts/report-data';
import { describeSource, executeSql } from '@tallybus/contracts/sql';
import type { Environment } from '@tallybus/runtime/settings';
import { changeConfiguration } from '@tallybus/store/configuration';
import { agents } from '@tallybus/store/tables/agents';
import { type DataSource, dataSources } from '@tallybus/store/tables/data-sources';
import { tenants } from '@tallybus/store/tables/tenants';
import { type User, users } from '@tallybus/store/tables/users';
import { startTestPlatform, type TestPlatform } from '@tallybus/testing/test-platform';
import { eq } from 'drizzle-orm';
import { startSqlTool } from './service.ts';

export interface Login {
  url: string;
  username: string;
  password: string;
}

/** The service on a private platform, with short ways for tests to configure and call it. */
export class TestTool {
  readonly platform: TestPlatform;
  readonly stopService: () => Promise<void>;

  static async start(env: Environment = {}): Promise<TestTool> {
    const platform = await startTestPlatform(env);
    await platform.store.db.insert(tenants).ignore().values({ id: tenantId, companyName: 'Test' });
    return new TestTool(platform, (await startSqlTool(platform)).stop);
  }

  constructor(platform: TestPlatform, stopService: () => Promise<void>) {
    this.platform = platform;
    this.stopService = stopService;
  }

  /** A new source, and a new user of it. */
  async grant(
    login: Login,
    source: Partial<DataSource>,
    user?: Partial<User>,
  ): Promise<DataAccess> {
    const { db, secrets } = this.platform.store;
    const url = Object.assign(new URL(login.url), { username: '', password: '' }).href;
    const [{ insertId }] = await db.insert(dataSources).values({
      tenantId,
      name: crypto.randomUUID(),
      url,
      username: login.username,
      sealedPassword: secrets.seal(login.password),
      allowedTables: [],
      policies: [],
      trusted: true,
      ...source,
    });
    return this.asNewUser({ tenantId, userId: '', dataSourceId: String(insertId) }, user);
  }

  async asNewUser(access: DataAccess, user?: Partial<User>): Promise<DataAccess> {
    const [{ insertId }] = await this.platform.store.db.insert(users).values({
      tenantId,
      userName: crypto.randomUUID(),
      passwordHash: '',
      roles: ['user'],
      attributes: {},
      ...user,
    });
    return { ...access, userId: String(insertId) };
  }

  async throughAgent(
    access: DataAccess,
    agent: Partial<typeof agents.$inferInsert>,
  ): Promise<DataAccess> {
    const [{ insertId }] = await this.platform.store.db
      .insert(agents)
      .values({ tenantId, agentName: crypto.randomUUID(), ...agent });
    return { ...access, agentId: String(insertId) };
  }

  async editSource({ dataSourceId }: DataAccess, changes: Partial<DataSource>): Promise<void> {
    await changeConfiguration(this.platform.store.db, tenantId, (db) =>
      db.update(dataSources).set(changes).where(eq(dataSources.id, dataSourceId)),
    );
  }

  async editUser({ userId }: DataAccess, changes: Partial<User>): Promise<void> {
    await changeConfiguration(this.platform.store.db, tenantId, (db) =>
      db.update(users).set(changes).where(eq(users.id, userId)),
    );
  }

  async query(access: DataAccess, sql: string, signal?: AbortSignal): Promise<ReportData> {
    return (await this.platform.bus.request(executeSql, { access, sql }, { signal })).result;
  }

  async schema(access: DataAccess, question = ''): Promise<string> {
    return (await this.platform.bus.request(describeSource, { access, question })).schema;
  }

  async stop(): Promise<void> {
    await this.stopService();
    await this.platform.stop();
  }
}
