import { SegmentedControl, useMantineColorScheme } from '@mantine/core';
import type { ReactNode } from 'react';
import { setLanguage, useLanguage } from '../texts/language.ts';
import { useShellTexts } from './texts.ts';

export function LanguageChoice(): ReactNode {
  return (
    <SegmentedControl
      size="xs"
      aria-label={useShellTexts().language}
      value={useLanguage()}
      onChange={setLanguage}
      data={[
        { value: 'en', label: 'English' },
        { value: 'zh', label: '中文' },
      ]}
    />
  );
}

export function SchemeChoice(): ReactNode {
  const t = useShellTexts();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <SegmentedControl
      size="xs"
      aria-label={t.appearance}
      value={colorScheme}
      onChange={setColorScheme}
      data={(['light', 'dark', 'auto'] as const).map((value) => ({
        value,
        label: t.schemes[value],
      }))}
    />
  );
}
