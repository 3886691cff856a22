import { failureSchema } from '@tallybus/contracts/errors';
import { fastify, type RouteOptions } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import { z } from 'zod';

export interface JsonSchema {
  type?: string | string[];
  enum?: unknown[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  default?: unknown;
  description?: string;
}

interface Content {
  content?: Record<string, { schema: JsonSchema }>;
}

export interface Operation {
  summary?: string;
  tags: string[];
  'x-permission'?: string;
  security?: unknown[];
  parameters?: {
    name: string;
    in: string;
    required: boolean;
    description?: string;
    schema: JsonSchema;
  }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

/** The part of an OpenAPI document that the docs page reads. */
export interface ApiDocument {
  paths: Record<string, Record<string, Operation>>;
}

const failureBodySchema = z
  .object({
    code: z.int(),
    msg: z.string(),
    data: z.null(),
    error: z.string(),
    issues: failureSchema.shape.issues,
  })
  .describe('A failure. `error` is a stable code, and `msg` says what to do.');

/** Registers the routes on a separate instance, so that startup does not load the plugin. */
export async function describeApi(
  routes: RouteOptions[],
  publicUrl?: string,
): Promise<ApiDocument> {
  const { default: swagger } = await import('@fastify/swagger');
  const app = fastify();
  app.setValidatorCompiler(() => () => true);
  app.setSerializerCompiler(() => String);
  await app.register(swagger, {
    transform: jsonSchemaTransform,
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Tallybus', version: '1' },
      ...(publicUrl && { servers: [{ url: publicUrl }] }),
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
  });
  for (const { method, url, config, schema = {} } of routes) {
    const { documentedBody, response, ...declared } = schema;
    const documentedSchema = {
      ...declared,
      ...(documentedBody && { body: documentedBody }),
      response: { 200: z.unknown(), ...(response as object), default: failureBodySchema },
      tags: [
        url
          .split('/')
          .filter((part) => /^\w/.test(part))
          .slice(0, 2)
          .join('/'),
      ],
      ...(config?.public && { security: [] }),
      ...(config?.permission && { 'x-permission': config.permission }),
    };
    app.route({ method, url, schema: documentedSchema, handler: () => null });
  }
  await app.ready();
  return app.swagger() as unknown as ApiDocument;
}
