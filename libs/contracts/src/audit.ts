/** One field in an audit entry's `detail.changes`. */
export interface FieldChange {
  old: unknown;
  new: unknown;
  /** The values were too long to store, so they hold only the parts that differ. */
  partial?: true;
}
