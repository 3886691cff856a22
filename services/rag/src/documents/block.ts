/** A piece of a document's text. Every format is read into these, so all are chunked alike. */
export type Block = { text: string; page?: number } & (
  | { kind: 'heading'; level: number }
  | { kind: 'prose' }
  /** `header` is repeated at the top of each chunk that the table runs on into. */
  | { kind: 'row'; header?: string }
);
