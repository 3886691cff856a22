import { groupDigits } from '@tallybus/answer/digit-groups';
import { theme } from '../shell/theme.ts';

const colours = {
  light: { text: '#1a1d24', dimmed: '#5c6470', axis: '#c4c9d2', grid: '#eceef2', paper: '#fff' },
  dark: { text: '#e2e4e9', dimmed: '#a0a6b3', axis: '#4a4f5a', grid: '#2d3039', paper: '#1b1d23' },
};

/** Groups a value's digits as its axis does, and drops none. An option, being JSON, cannot. */
const label = {
  formatter: ({ value }: { value: unknown }) => groupDigits(String(value)),
};

/** An option sets no colour of text or background, and leaves those to this. */
export function chartTheme(scheme: 'light' | 'dark'): object {
  const { text, dimmed, axis: axisColour, grid, paper } = colours[scheme];
  const axis = {
    axisLine: { lineStyle: { color: axisColour } },
    axisLabel: { color: dimmed },
    nameTextStyle: { color: dimmed },
    splitLine: { lineStyle: { color: grid } },
  };
  return {
    backgroundColor: paper,
    darkMode: scheme === 'dark',
    textStyle: { fontFamily: theme.fontFamily, color: text },
    title: { textStyle: { color: text, fontWeight: 600 }, subtextStyle: { color: dimmed } },
    legend: { textStyle: { color: dimmed }, pageTextStyle: { color: dimmed }, pageIconColor: text },
    tooltip: { backgroundColor: paper, borderColor: axisColour, textStyle: { color: text } },
    categoryAxis: axis,
    valueAxis: axis,
    timeAxis: axis,
    visualMap: { textStyle: { color: dimmed } },
    dataZoom: { borderColor: axisColour, textStyle: { color: dimmed } },
    bar: { label },
    line: { label },
    pie: { label: { color: text } },
    gauge: { title: { color: dimmed }, detail: { color: text } },
  };
}
