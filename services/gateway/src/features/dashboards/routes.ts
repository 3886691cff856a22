import { idParams } from '../../crud/params.ts';
import { findRecord } from '../../crud/read.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { pinResource } from './resource.ts';
import { pinResultSchema, runPin } from './service.ts';

export function registerPinRoutes(app: App, gateway: Gateway): void {
  app.post(
    `${pinResource.path}/:id/run`,
    {
      config: { permission: `${pinResource.permission}:query` },
      schema: {
        summary: "Run a pin's query under your current access, with no model",
        params: idParams,
        response: okSchema(pinResultSchema),
      },
    },
    async ({ caller, params }) => {
      const pin = await findRecord(gateway.store.db, pinResource, caller.identity, params.id);
      return ok(await gateway.limits.asRun(caller.identity, () => runPin(gateway, caller, pin)));
    },
  );
}
