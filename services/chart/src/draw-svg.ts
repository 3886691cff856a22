import { groupDigits } from '@tallybus/answer/digit-groups';
import { init } from 'echarts';
import type { Picture } from './bind-option.ts';

const fontFamily = 'Helvetica, Arial, PingFang SC, Microsoft YaHei, Noto Sans CJK SC, sans-serif';
/** XML cannot hold these, even escaped. */
const outsideXml = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
/** Groups a value's digits as its axis does. An option, being JSON, cannot. */
const label = { formatter: ({ value }: { value: number }) => groupDigits(value) };
const theme = { bar: { label }, line: { label } };

export function drawSvg({ option, width, height }: Picture): string {
  const chart = init(null, theme, { renderer: 'svg', ssr: true, width, height });
  try {
    // A file has no page behind it, and its dark text would vanish in a dark viewer.
    chart.setOption({
      ...option,
      animation: false,
      backgroundColor: '#fff',
      textStyle: { fontFamily },
    });
    return chart.renderToSVGString().replace(outsideXml, '\ufffd');
  } finally {
    chart.dispose();
  }
}
