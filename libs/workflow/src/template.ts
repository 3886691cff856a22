const reference = /\{\{ *(\p{L}[\p{L}\p{N}_]*(?:\.[\p{L}\p{N}_]+)*) *\}\}/gu;

export function findReferences(template: string): string[] {
  return [...template.matchAll(reference)].map(([, name = '']) => name);
}

/** The reference, if the template is nothing else. Its value then keeps its type. */
export function getSoleReference(template: string): string | undefined {
  const [first] = template.matchAll(reference);
  return first?.[0] === template.trim() ? first[1] : undefined;
}

/** One pass, so a value that looks like a reference stays as it is. */
export function fillTemplate(
  template: string,
  resolveReference: (reference: string) => string,
): string {
  return template.replace(reference, (_, name: string) => resolveReference(name));
}

export function hasBrokenReference(template: string): boolean {
  return /\{\{ *\p{L}/u.test(fillTemplate(template, () => '?'));
}
