import { type CSSVariablesResolver, createTheme } from '@mantine/core';
import { useShellTexts } from './texts.ts';

// Only fonts that the device has: the app fetches nothing from another host.
// A Latin one must match before the Chinese ones, whose apostrophe is as wide as a character.
const fontFamily =
  '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Liberation Sans", system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';

const closeButtonProps = {
  get 'aria-label'() {
    return useShellTexts.current().close;
  },
};

export const theme = createTheme({
  fontFamily,
  primaryColor: 'indigo',
  primaryShade: 8,
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  colors: {
    // biome-ignore format: a row reads better than a column
    dark: ['#e2e4e9', '#c3c7d0', '#a0a6b3', '#6b7280', '#383c46', '#2d3039', '#24272e', '#1b1d23', '#15171b', '#101114'],
  },
  headings: {
    fontWeight: '650',
    sizes: {
      h1: { fontSize: '1.5rem', lineHeight: '1.3' },
      h2: { fontSize: '1.125rem', lineHeight: '1.4' },
      h3: { fontSize: '1rem', lineHeight: '1.4' },
    },
  },
  components: {
    ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray' } },
    Badge: { defaultProps: { variant: 'light', radius: 'sm', tt: 'none', fw: 600 } },
    Modal: { defaultProps: { closeButtonProps, centered: true, radius: 'lg', padding: 'lg' } },
    Drawer: { defaultProps: { closeButtonProps, position: 'right', padding: 'lg' } },
    Notification: { defaultProps: { closeButtonProps, withBorder: true } },
    Menu: { defaultProps: { shadow: 'md', withInitialFocusPlaceholder: false } },
    Tooltip: { defaultProps: { openDelay: 300, fz: 'xs', events: { hover: true, focus: true } } },
  },
});

/** Mantine's own shades of these fall short of a contrast of 4.5. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--app-sunken': '#f7f8fa',
    '--app-line': '#e4e7ec',
    '--app-question': '#edf1fd',
    '--mantine-color-indigo-light': '#e5ebff',
    '--mantine-color-indigo-light-hover': '#dbe4ff',
    '--mantine-color-red-light': '#fff0f0',
    '--mantine-color-text': '#1a1d24',
    '--mantine-color-dimmed': '#5c6470',
    '--mantine-color-placeholder': '#6f7682',
    '--mantine-color-error': '#c02626',
    '--mantine-color-red-text': '#c02626',
    '--mantine-color-red-filled': '#c92a2a',
    '--mantine-color-red-light-color': '#a61e1e',
    '--mantine-color-teal-light-color': '#066649',
    '--mantine-color-green-light-color': '#1f6b2f',
    '--mantine-color-yellow-light-color': '#7a4f01',
    '--mantine-color-orange-light-color': '#9c3308',
  },
  dark: {
    '--app-sunken': '#15171b',
    '--app-line': '#2d3039',
    '--app-question': '#2d3039',
    '--mantine-color-red-light': '#3b2226',
    '--mantine-color-yellow-light': '#38301a',
    '--mantine-color-teal-light': '#17332c',
    '--mantine-color-indigo-light': '#252d52',
    '--mantine-color-placeholder': '#8d94a1',
    '--mantine-color-error': '#ff8787',
    '--mantine-color-red-filled': '#c92a2a',
  },
});
