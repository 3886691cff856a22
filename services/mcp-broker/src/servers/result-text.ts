import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { isRounded } from '../tool-text.ts';

/** A tool's result as a model reads it. Text goes first, because its numbers keep every digit. */
export function resultText({ content, structuredContent }: CallToolResult): string {
  const parts = content.map(blockText);
  if (structuredContent !== undefined && !parts.some((part) => /^\s*[[{]/.test(part))) {
    const exact = (_: string, value: unknown): unknown =>
      isRounded(value) ? '(a number too long to read exactly)' : value;
    parts.push(JSON.stringify(structuredContent, exact));
  }
  return parts.join('\n') || '(The tool returned nothing.)';
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return `(${block.mimeType} content, which cannot be shown here)`;
    case 'resource_link':
      return `${block.name}: ${block.uri}`;
    case 'resource':
      return 'text' in block.resource
        ? block.resource.text
        : `(the binary resource ${block.resource.uri})`;
  }
}
