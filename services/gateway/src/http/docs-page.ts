import type { ApiDocument, JsonSchema, Operation } from './openapi.ts';

const style = `
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
  body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
  nav a { display: inline-block; margin-right: 1rem }
  details { border-top: 1px solid #8884; padding: .4rem 0 }
  summary { cursor: pointer }
  summary b { display: inline-block; width: 4.5rem }
  summary code { margin-right: 1rem }
  table { border-collapse: collapse; width: 100%; margin-bottom: 1rem }
  caption { text-align: left; font-weight: 600 }
  td { padding: .15rem .8rem .15rem 0; vertical-align: top; overflow-wrap: anywhere; width: 33% }`;

function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function renderDescription(text = ''): string {
  return escapeHtml(text).replace(/`([^`]+)`/g, '<code>$1</code>');
}

function getChoices(schema: JsonSchema): JsonSchema[] {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(getChoices) ?? [schema];
}

function getType(schema: JsonSchema): string {
  const names = getChoices(schema).flatMap(({ type = 'any', items, enum: values }) => {
    if (values) return values.map((value) => JSON.stringify(value));
    return items ? `list of ${getType(items)}` : type;
  });
  return [...new Set(names)].join(' | ');
}

/** A row for each field, and for the fields inside it. */
function renderFieldRows(schema: JsonSchema, prefix = ''): string[] {
  return getChoices(schema).flatMap(({ items, properties = {}, required = [] }) => {
    if (items) return renderFieldRows(items, `${prefix}[]`);
    return Object.entries(properties).flatMap(([name, field]) => {
      const path = prefix ? `${prefix}.${name}` : name;
      const optionalSuffix = required.includes(name) ? '' : '?';
      const defaultSuffix = 'default' in field ? ` = ${JSON.stringify(field.default)}` : '';
      const cells = [
        `<code>${escapeHtml(path + optionalSuffix)}</code>`,
        escapeHtml(getType(field) + defaultSuffix),
      ];
      const row = `<tr><td>${[...cells, renderDescription(field.description)].join('<td>')}`;
      return [row, ...renderFieldRows(field, path)];
    });
  });
}

function renderFieldTable(caption: string, schema: JsonSchema = {}): string {
  const rows = renderFieldRows(schema);
  return rows.length > 0 ? `<table><caption>${caption}</caption>${rows.join('')}</table>` : '';
}

function getAccess(operation: Operation): string {
  if (operation.security?.length === 0) return 'Needs no login.';
  const permission = operation['x-permission'];
  return permission ? `Needs the permission \`${permission}\`.` : 'Needs a login.';
}

function renderOperation(method: string, path: string, operation: Operation): string {
  const { summary, parameters = [], requestBody, responses } = operation;
  const properties = parameters.map(({ name, schema, description }) => [
    name,
    { ...schema, description },
  ]);
  const required = parameters.filter((parameter) => parameter.required).map(({ name }) => name);
  return `<details>
    <summary><b>${method.toUpperCase()}</b><code>${escapeHtml(path)}</code>${renderDescription(summary)}</summary>
    <p>${renderDescription(getAccess(operation))}</p>
    ${renderFieldTable('Parameters', { properties: Object.fromEntries(properties), required })}
    ${renderFieldTable('Body', requestBody?.content?.['application/json']?.schema)}
    ${renderFieldTable('Response', responses[200]?.content?.['application/json']?.schema)}
  </details>`;
}

/** One page, with no script, that loads nothing. */
export function renderDocsPage({ paths }: ApiDocument): string {
  const sections = new Map<string, string>();
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(operations)) {
      const tag = escapeHtml(operation.tags[0] ?? '');
      sections.set(tag, (sections.get(tag) ?? '') + renderOperation(method, path, operation));
    }
  }
  const tags = [...sections.keys()].sort();
  return `<!doctype html><html lang="en"><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Tallybus API</title><style>${style}</style>
    <h1>Tallybus API</h1>
    <p>Send <code>Authorization: Bearer TOKEN</code>. A field marked ? is optional.
    For tools, there is <a href="openapi.json">openapi.json</a>.</p>
    <nav>${tags.map((tag) => `<a href="#${tag}">${tag}</a>`).join('')}</nav>
    ${tags.map((tag) => `<h2 id="${tag}">${tag}</h2>${sections.get(tag)}`).join('')}</html>`;
}
