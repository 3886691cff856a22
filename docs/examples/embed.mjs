// A host application with two users. Its backend keeps the API key, and its page gets embed tokens.
//   TALLYBUS_API_KEY=tbk.… TALLYBUS_AGENT_ID=1 node embed.mjs
import { createServer } from 'node:http';

const { TALLYBUS_URL = 'http://127.0.0.1:6039', TALLYBUS_API_KEY, TALLYBUS_AGENT_ID } = process.env;
const { PORT = 8090 } = process.env;
const regionsByUser = new Map([
  ['east', ['华东']],
  ['south', ['华南', '西部']],
]);

const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Host application</title>
<link rel="icon" href="data:,">
<body style="max-width: 48rem; margin: auto; padding: 1rem; font-family: system-ui">
<p>View as <a href="?user=east">east</a> or <a href="?user=south">south</a></p>
<tallybus-chat style="height: 42rem"></tallybus-chat>
<script type="module" src="${TALLYBUS_URL}/embed/chat.js"></script>
<script>
  document.querySelector('tallybus-chat').getToken = async () => {
    const response = await fetch('/token' + location.search, { method: 'POST' });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  };
</script>`;

async function issueToken(user) {
  const response = await fetch(`${TALLYBUS_URL}/auth/embed-token`, {
    method: 'POST',
    headers: { authorization: `Bearer ${TALLYBUS_API_KEY}`, 'content-type': 'application/json' },
    body: JSON.stringify({
      externalUserId: user,
      attributes: { regions: regionsByUser.get(user) ?? [] },
      agentIds: [TALLYBUS_AGENT_ID],
    }),
  });
  const { data, msg } = await response.json();
  if (!response.ok) throw new Error(msg);
  return data.access_token;
}

createServer(async (request, response) => {
  if (request.method !== 'POST') return response.setHeader('content-type', 'text/html').end(page);
  // A real application takes the user from its own login session, never from the URL.
  const user = new URL(request.url, 'http://localhost').searchParams.get('user') ?? 'east';
  try {
    response.end(await issueToken(user));
  } catch (error) {
    response.writeHead(502).end(error.message);
  }
}).listen(PORT, '127.0.0.1', () => console.log(`Open http://127.0.0.1:${PORT}`));
