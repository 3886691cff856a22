import type { Bus } from '@tallybus/bus/bus';
import { bindChart, renderChart } from '@tallybus/contracts/chart';
import { combineServices, type Service } from '@tallybus/runtime/service';
import { bindOption, bindPicture } from './bind-option.ts';
import { SvgThread } from './svg-thread.ts';

export async function startChart({ bus }: { bus: Bus }): Promise<Service> {
  const thread = new SvgThread();
  const service = combineServices(
    bus.serve(bindChart, ({ spec, result }) => ({ option: bindOption(spec, result) })),
    bus.serve(renderChart, async ({ spec, result, width }, { signal }) => ({
      svg: await thread.draw(bindPicture(spec, result, width), signal),
    })),
    thread,
  );
  await bus.flush();
  return service;
}
