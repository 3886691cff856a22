import { NativeSelect, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import classes from '../layout/layout.module.css';
import type { Option } from './kind.ts';
import { useRecordTexts } from './texts.ts';
import type { Listing } from './use-listing.ts';

/** Without options, it is a text to search for, or a day. */
export interface Filter {
  name: string;
  label: string;
  options?: Option[];
  isDay?: boolean;
}

interface FilterProps {
  filter: Filter;
  listing: Pick<Listing<unknown>, 'asked' | 'ask'>;
}

export function FilterInput({ filter, listing }: FilterProps): ReactNode {
  const t = useRecordTexts();
  const { name, label, options, isDay } = filter;
  const ask = (value: string): void => listing.ask({ [name]: value });
  const askSoon = useDebouncedCallback(ask, 250);
  if (options) {
    return (
      <NativeSelect
        aria-label={label}
        className={classes.choice}
        data={[{ value: '', label: t.any(label) }, ...options]}
        value={listing.asked[name] ?? ''}
        onChange={(event) => ask(event.currentTarget.value)}
      />
    );
  }
  const look = isDay
    ? {
        type: 'date',
        leftSection: label,
        leftSectionWidth: 44,
        leftSectionProps: { style: { fontSize: 13 } },
      }
    : { type: 'search', leftSection: <Search />, placeholder: label, className: classes.search };
  return (
    <TextInput
      {...look}
      aria-label={label}
      defaultValue={listing.asked[name]}
      onChange={(event) => askSoon(event.currentTarget.value)}
    />
  );
}
