const shapes = [
  'POINT',
  'LINESTRING',
  'POLYGON',
  'MULTIPOINT',
  'MULTILINESTRING',
  'MULTIPOLYGON',
  'GEOMETRYCOLLECTION',
] as const;

/** Well-known text of a stored geometry: an SRID, then little-endian well-known binary. */
export function geometryText(bytes: Buffer): string {
  let at = 4;
  const take = (length: number): number => {
    at += length;
    return at - length;
  };
  const list = (item: () => string): string =>
    `(${Array.from({ length: bytes.readUInt32LE(take(4)) }, item).join(',')})`;
  const point = (): string => `${bytes.readDoubleLE(take(8))} ${bytes.readDoubleLE(take(8))}`;

  function shape(named: boolean): string {
    const name = shapes[bytes.readUInt32LE(take(5) + 1) - 1];
    const prefix = named ? (name ?? '') : '';
    if (name === 'POINT') return `${prefix}(${point()})`;
    if (name === 'LINESTRING') return prefix + list(point);
    if (name === 'POLYGON') return prefix + list(() => list(point));
    return prefix + list(() => shape(name === 'GEOMETRYCOLLECTION'));
  }

  const srid = bytes.readUInt32LE(0);
  return (srid === 0 ? '' : `SRID=${srid};`) + shape(true);
}
