import { ActionIcon, type ActionIconProps, type ElementProps, Tooltip } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { Check, Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { useShellTexts } from './texts.ts';

type IconButtonProps = ActionIconProps &
  ElementProps<'button', keyof ActionIconProps> & { label: string };

/** An icon whose label is both its tooltip and its name for a screen reader. */
export function IconButton({ label, ...button }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={label}>
      <ActionIcon aria-label={label} fz="sm" {...button} />
    </Tooltip>
  );
}

export function CopyButton({ text, label }: { text: string; label?: string }): ReactNode {
  const t = useShellTexts();
  const { copy, copied } = useClipboard();
  // Browsers give a page no clipboard over plain HTTP.
  if (!navigator.clipboard) return null;
  return (
    <IconButton label={copied ? t.copied : (label ?? t.copy)} onClick={() => copy(text)}>
      {copied ? <Check /> : <Copy />}
    </IconButton>
  );
}
