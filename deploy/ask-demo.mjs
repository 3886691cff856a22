// Asks a deployment the demo's question, and fails unless the numbers are right.
// Usage: TALLYBUS_ADMIN_PASSWORD=… node deploy/ask-demo.mjs http://127.0.0.1:6039
import { match, ok } from 'node:assert/strict';

const [url] = process.argv.slice(2);
const headers = { 'content-type': 'application/json' };

async function send(path, body) {
  const request = body && { method: 'POST', body: JSON.stringify(body) };
  const signal = AbortSignal.timeout(60_000);
  const response = await fetch(url + path, { headers, signal, ...request });
  const text = await response.text();
  ok(response.ok, `${path} answered ${response.status}: ${text}`);
  return text;
}

async function call(path, body) {
  return JSON.parse(await send(path, body)).data;
}

const password = process.env.TALLYBUS_ADMIN_PASSWORD;
const login = await call('/auth/login', { username: 'admin', password });
headers.authorization = `Bearer ${login.access_token}`;

const agents = await call('/agent/agent/agentOptions');
const agentId = agents.find(({ agentName }) => agentName === 'Sales Report Assistant')?.id;
const sessionId = await call('/system/session', { sessionTitle: 'Deployment check' });
const content = 'Show paid sales by region for August 2026 as a bar chart';
match(await send('/chat/send', { sessionId, agentId, content }), /\[4000,2400,2000,1200\]/);
console.log('The demo question has the right chart.');
