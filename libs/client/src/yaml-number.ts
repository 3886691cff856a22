/** The part of a `yaml` scalar node that is read here. */
interface ScalarNode {
  value: unknown;
  source?: string;
  tag?: string;
}

/**
 * Replaces a number with its source text if it would not be written back the same: as numbers, the
 * codes 007, 1.10 and 1e3 would be 7, 1.1 and 1000. An explicit tag such as `!!float` is respected.
 */
export function preserveNumberText(node: ScalarNode): void {
  if (typeof node.value === 'number' && !node.tag && String(node.value) !== node.source) {
    node.value = node.source;
  }
}
