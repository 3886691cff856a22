/** Marks rows, documents and tool output in a prompt. Nothing inside can close the mark. */
export function asData(kind: string, value: unknown): string {
  return `<data kind="${kind}">${JSON.stringify(value).replaceAll('</', '<\\/')}</data>`;
}
