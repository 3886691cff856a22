import { dataSources } from '@tallybus/store/tables/data-sources';
import { august, barChart, chartAugust } from '../sales-script.ts';
import { password, send } from './callers.ts';
import {
  general,
  marks,
  open,
  own,
  resource,
  shared,
  unshared,
  type Visit,
} from './route-kinds.ts';

/** Stored by the records below. No response may hold it. */
export const secret = 'never-to-be-shown';

/** The web app need not have been built. */
const page = open({ or: 404 });

/**
 * Makes a record of each kind as the operator, and says how to call every route. A new route needs
 * one line here; a new resource needs an `add` and a `resource`.
 */
export async function visitsOn(stack, toolUrl: string): Promise<Record<string, Visit>> {
  const { client, model: endpoint, store } = stack;
  const add = async (path, body) => ({ body, id: await client.call('POST', path, body) });
  const name = marks.tenant;
  const table = 'demo_agent_sales_order';
  const [{ url, username, sealedPassword }] = await store.db.select().from(dataSources);
  const account = { url, username, password: store.secrets.open(sealedPassword) };
  const [{ definition }] = (await client.call('GET', '/agent/report/list')).rows;
  const configJson = { baseUrl: toolUrl, headers: { authorization: secret } };
  const modelAccess = { providerCode: name, apiHost: endpoint.url, apiKey: secret };

  const role = await add('/system/role', { roleKey: name });
  const user = await add('/system/user', { userName: name, password: secret });
  const key = await add('/system/apikey', { name });
  const provider = await add('/system/provider', { providerName: name, providerCode: name });
  const model = await add('/system/model', { modelName: name, ...modelAccess });
  const source = await add('/agent/datasource', { name, ...account, allowedTables: [table] });
  const dataSourceId = source.id;
  const tool = await add('/mcp/tool', { name, type: 'REMOTE', configJson });
  const report = await add('/agent/report', { name, dataSourceId, definition });
  const example = await add('/agent/example', { question: name, dataSourceId, sql: august });
  const agent = await add('/agent/agent', { agentName: name, modelId: model.id, dataSourceId });
  const plan = {
    agentId: agent.id,
    definition: { steps: [{ id: 'a', kind: 'sql', sql: august }] },
  };
  const workflow = await add('/agent/workflow', { name, ...plan });
  const { base, document, chunk, form } = await addKnowledge(stack, add);
  // Parsing replaces a document's chunks, so it gets a base of its own.
  const parsed = await addKnowledge(stack, add, 'parsed');
  const session = await add('/system/session', { sessionTitle: marks.owner });

  endpoint.script(() => chartAugust);
  const question = { sessionId: session.id, agentId: agent.id, content: marks.owner };
  const { runId, tables } = await stack.ask(marks.owner, question);
  const run = { id: runId, anyLogin: true };
  const result = { id: tables[0].id, anyLogin: true };
  const pin = await add('/agent/pin', { title: marks.owner, resultId: result.id });
  const [message] = (await client.call('GET', `/system/message/list?sessionId=${session.id}`)).rows;
  const newTenant = { tenantId: 'walked', companyName: name, password: secret };
  const newPassword = { oldPassword: stack.adminPassword, newPassword: password };

  return {
    'GET /healthz': open(),
    'GET /readyz': open(),
    'GET /openapi.json': open(),
    'GET /docs': open(),
    'GET /ws': open({ or: 404 }),
    'GET /': page,
    'GET /new': page,
    'GET /c/:id': page,
    'GET /dashboard': page,
    'GET /profile': page,
    'GET /oauth/authorize': page,
    'GET /oauth/callback': page,
    'GET /admin': page,
    'GET /admin/*': page,
    'GET /assets/:file': page,
    'GET /embed/:file': page,
    'GET /v1/charts/:file': open({ or: 404 }),

    'POST /auth/login': open({ body: { username: 'nobody', password }, or: 401 }),
    'GET /auth/code': open(),
    'GET /auth/tenant/list': open(),
    'GET /auth/sso': open(),
    'GET /auth/sso/start': open({ or: 404 }),
    'GET /auth/sso/callback': open({ or: 404 }),
    'POST /auth/sso/token': open({ or: 404 }),
    'POST /auth/logout': general({ anyLogin: true }),
    'POST /auth/embed-token': shared({ body: { externalUserId: 'x', agentIds: [agent.id] } }),
    'GET /system/user/getInfo': general({ anyLogin: true }),
    'PUT /system/user/profile/updatePwd': general({ anyLogin: true, body: newPassword }),

    ...resource('/system/role', role),
    'GET /system/role/permissions': general(),
    'GET /system/role/optionselect': general(),
    ...resource('/system/user', user),
    'PUT /system/user/resetPwd': shared({ body: { userId: user.id, password: secret } }),
    'PUT /system/user/changeStatus': shared({ body: { userId: user.id, status: '1' } }),
    'GET /system/apikey/list': own({ query: `userId=${stack.adminId}` }),
    'POST /system/apikey': general({ body: key.body }),
    'DELETE /system/apikey/:ids': own({ id: key.id.id }),
    'GET /system/tenant/list': own({}),
    'GET /system/tenant/:id': own({ id: '000000' }),
    'POST /system/tenant': own({ body: newTenant }),
    'PUT /system/tenant': own({ body: { id: '000000', companyName: name } }),

    ...resource('/system/provider', provider),
    ...resource('/system/model', model),
    'GET /system/model/modelList': general({ anyLogin: true }),
    'GET /system/model/providerOptions': general(),
    'POST /system/model/discover': shared({
      body: { id: model.id, apiHost: endpoint.url },
      or: 502,
    }),
    'PUT /system/model/batchKeyByProvider': shared({ body: modelAccess }),
    'POST /system/model/:id/test': shared({ id: model.id }),

    ...resource('/agent/datasource', source),
    'POST /agent/datasource/test': shared({ body: { id: source.id } }),
    'POST /agent/datasource/:id/test': shared({ id: source.id }),
    'GET /agent/datasource/:id/catalogue': shared({ id: source.id }),
    'POST /agent/datasource/:id/refresh': shared({ id: source.id }),
    'POST /agent/datasource/:id/policy-preview': shared({ id: source.id, body: {} }),
    'POST /agent/datasource/:id/query': shared({ id: source.id, body: { sql: august } }),
    ...resource('/agent/example', example),
    ...resource('/agent/report', report),
    'POST /agent/config/apply': general({ body: { documents: [] } }),
    'GET /agent/config/export': general(),
    'POST /agent/report/draft': shared({ body: { dataSourceId, table } }),
    'POST /agent/report/:id/run': shared({ id: report.id, body: {} }),
    'POST /agent/report/:id/explain-change': shared({ id: report.id, body: { period: '2026-08' } }),

    ...resource('/mcp/tool', tool),
    'GET /mcp/tool/all': general(),
    'GET /mcp/tool/options': general(),
    'PUT /mcp/tool/:id/status': shared({ id: tool.id, query: 'status=ENABLED' }),
    'POST /mcp/tool/:id/test': shared({ id: tool.id }),

    ...resource('/system/info', base, unshared),
    ...resource('/system/attach', document, unshared),
    ...resource('/system/fragment', chunk, unshared),
    'POST /system/attach': general({ body: document.body, or: 400 }),
    'POST /system/attach/upload': unshared({ body: form, or: 409 }),
    'POST /system/fragment/retrieval': general({ body: { knowledgeId: base.id, query: 'only' } }),
    'POST /system/attach/parse/:id': unshared({ id: parsed.document.id }),
    'POST /system/attach/reparse/knowledge/:id': unshared({ id: parsed.base.id }),

    ...resource('/agent/agent', agent),
    'GET /agent/agent/queryList': general(),
    'GET /agent/agent/agentOptions': general({ anyLogin: true }),
    'GET /agent/agent/skillOptions': general(),

    ...resource('/agent/workflow', workflow),
    'POST /agent/workflow/validate': shared({ body: plan }),
    'GET /agent/workflow/options': general({ anyLogin: true }),
    'GET /workflow/public/search': general({ anyLogin: true }),
    'GET /workflow/public/:id': shared({ anyLogin: true, id: workflow.id }),

    'POST /chat/send': own({ anyLogin: true, body: question }),
    'GET /v1/models': general({ anyLogin: true }),
    'GET /v1/models/:id': shared({ anyLogin: true, id: agent.id }),
    'POST /v1/chat/completions': shared({
      anyLogin: true,
      body: { model: agent.id, messages: [{ role: 'user', content: marks.owner }] },
    }),
    'GET /.well-known/oauth-protected-resource': open(),
    'GET /.well-known/oauth-protected-resource/mcp': open(),
    'GET /.well-known/oauth-authorization-server': open(),
    'GET /oauth/client-metadata.json': open(),
    // mcp-oauth.test.ts calls these with valid input, and as other users.
    'POST /oauth/register': open({ or: 400 }),
    'POST /oauth/token': open({ or: 400 }),
    'POST /oauth/revoke': open({ body: { token: 'unknown' } }),
    'GET /oauth/consent': general({ or: 400 }),
    'POST /oauth/consent': general({ or: 400 }),
    'GET /oauth/grant/list': general(),
    'DELETE /oauth/grant/:id': own({ id: '1', or: 404 }),
    'GET /mcp/tool/:id/oauth': shared({ id: tool.id }),
    'POST /mcp/tool/:id/oauth': shared({ id: tool.id, or: 400 }),
    'DELETE /mcp/tool/:id/oauth': shared({ id: tool.id, or: 404 }),
    'POST /mcp/tool/oauth/callback': general({ body: { state: 'a', code: 'b' }, or: 400 }),
    // These lack the headers of an MCP client. mcp-server.test.ts tries the tools' own limits.
    'POST /mcp': general({ anyLogin: true, or: 415 }),
    'GET /mcp': general({ anyLogin: true, or: 405 }),
    'DELETE /mcp': general({ anyLogin: true, or: 405 }),
    'GET /agent/result/:id': own(result),
    'GET /agent/result/:id/rows': own(result),
    'GET /agent/result/:id/export': own(result),
    'POST /agent/result/:id/chart': own({ ...result, body: barChart }),
    'POST /agent/result/:id/example': own({ id: result.id, body: { question: `${name} 2` } }),
    'GET /agent/run/list': general({ query: `sessionId=${session.id}` }),
    'GET /agent/run/:id': own({ id: runId }),
    'GET /agent/run/:id/sources': own({ id: runId }),
    'POST /agent/run/:id/cancel': own(run),
    'POST /agent/run/:id/approve': own({ ...run, body: { callId: 'c', approved: true }, or: 404 }),
    ...resource('/system/session', session, own),
    'GET /system/session/:id/turns': own({ id: session.id }),
    ...resource('/agent/pin', pin, own),
    'POST /agent/pin/:id/run': own({ id: pin.id }),
    'GET /system/message/list': general({ query: `sessionId=${session.id}` }),
    'POST /system/message/export': general({ body: { sessionId: session.id } }),
    'GET /system/message/:id': own({ id: message.id }),
    'DELETE /system/message/:ids': own({ id: message.id }),

    'GET /monitor/audit/list': general(),
    'GET /monitor/usage/list': general(),
    'GET /monitor/run/list': general(),
  };
}

async function addKnowledge({ url, client }, add, suffix = '') {
  const name = marks.tenant + suffix;
  const base = await add('/system/info', { name, description: marks.creator });
  const form = new FormData();
  form.set('knowledgeId', base.id);
  form.set('file', new File([marks.creator], `${name}.txt`));
  const uploaded = await send(url, 'POST /system/attach/upload', {
    token: client.token,
    body: form,
  });
  const document = { id: (await uploaded.json()).data, body: { name, remark: marks.creator } };
  const chunk = await add('/system/fragment', { docId: document.id, content: marks.creator });
  return { base, document, chunk, form };
}
