import { Menu } from '@mantine/core';
import type { ChartSpec } from '@tallybus/contracts/chart';
import { Download, FileImage, FileSpreadsheet } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../api/client.ts';
import { useAction } from '../api/requests.ts';
import { saveFile } from '../api/save-file.ts';
import { IconButton } from '../shell/icon-button.tsx';
import { useTexts } from './texts.ts';

const formats = ['csv', 'xlsx', 'png', 'svg'] as const;
type Format = (typeof formats)[number];

const isPicture = (format: Format): boolean => format === 'png' || format === 'svg';

/** The server's picture shows every category, on white, whatever the screen and its theme. */
async function getFile(
  resultId: string,
  spec: ChartSpec | undefined,
  format: Format,
): Promise<Blob> {
  const path = `/agent/result/${resultId}`;
  if (!isPicture(format)) {
    return (await client.request('GET', `${path}/export?format=${format}`)).blob();
  }
  const { svg } = await client.call<{ svg: string }>('POST', `${path}/chart?format=svg`, spec);
  const picture = new Blob([svg], { type: 'image/svg+xml' });
  return format === 'svg' ? picture : toPng(picture);
}

async function toPng(svg: Blob): Promise<Blob> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(image.width * 2, image.height * 2);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: 'image/png' });
}

interface DownloadMenuProps {
  resultId: string;
  spec: ChartSpec | undefined;
  name: string;
}

export function DownloadMenu({ resultId, spec, name }: DownloadMenuProps): ReactNode {
  const t = useTexts();
  const download = useAction(async (format: Format) =>
    saveFile(await getFile(resultId, spec, format), `${name.slice(0, 60).trim()}.${format}`),
  );
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <IconButton label={t.download} loading={download.isPending}>
          <Download />
        </IconButton>
      </Menu.Target>
      <Menu.Dropdown>
        {formats
          .filter((format) => spec || !isPicture(format))
          .map((format) => (
            <Menu.Item
              key={format}
              leftSection={isPicture(format) ? <FileImage /> : <FileSpreadsheet />}
              onClick={() => download.mutate(format)}
            >
              {t.formats[format]}
            </Menu.Item>
          ))}
      </Menu.Dropdown>
    </Menu>
  );
}
