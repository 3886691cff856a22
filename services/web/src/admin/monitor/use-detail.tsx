import { Anchor } from '@mantine/core';
import { type ReactNode, useState } from 'react';

interface Detail<Row> {
  /** It stays while the drawer closes. */
  row: Row | undefined;
  drawer: { opened: boolean; onClose(): void };
  link(row: Row, text: string): ReactNode;
}

/** For a list whose rows open in a drawer. */
export function useDetail<Row>(): Detail<Row> {
  const [{ row, opened }, setState] = useState<{ row?: Row; opened: boolean }>({ opened: false });
  return {
    row,
    drawer: { opened, onClose: () => setState({ row, opened: false }) },
    link: (row, text) => (
      <Anchor
        component="button"
        size="sm"
        fw={550}
        ta="left"
        lineClamp={2}
        onClick={() => setState({ row, opened: true })}
      >
        {text}
      </Anchor>
    ),
  };
}
