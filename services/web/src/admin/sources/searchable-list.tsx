import { TextInput } from '@mantine/core';
import { Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Hint } from '../layout/notes.tsx';
import { Lines } from '../layout/panels.tsx';
import { usePolicyTexts } from './policy-texts.ts';

const minSearchableCount = 10;
const maxVisibleCount = 50;

interface SearchableListProps<Item> {
  items: Item[];
  searchLabel: string;
  /** Unique among `items`. The search matches it. */
  getName(item: Item): string;
  children(item: Item): ReactNode;
}

/** A list that stays short for a schema with thousands of tables. */
export function SearchableList<Item>({
  items,
  searchLabel,
  getName,
  children: renderItem,
}: SearchableListProps<Item>): ReactNode {
  const t = usePolicyTexts();
  const [search, setSearch] = useState('');
  const term = search.trim().toLowerCase();
  const matches = items.filter((item) => getName(item).toLowerCase().includes(term));
  return (
    <>
      {(items.length >= minSearchableCount || search) && (
        <TextInput
          type="search"
          aria-label={searchLabel}
          placeholder={searchLabel}
          leftSection={<Search />}
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
          // Enter would submit the enclosing form.
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
      )}
      {matches.length > 0 && (
        <Lines role="list">
          {matches.slice(0, maxVisibleCount).map((item) => (
            <li key={getName(item)} aria-label={getName(item)} style={{ listStyle: 'none' }}>
              {renderItem(item)}
            </li>
          ))}
        </Lines>
      )}
      {matches.length === 0 && term && <Hint>{t.noMatch}</Hint>}
      {matches.length > maxVisibleCount && <Hint>{t.more(matches.length - maxVisibleCount)}</Hint>}
    </>
  );
}
