import { z } from 'zod';
import { defineBuiltInTool } from './built-in-tool.ts';

export const currentUser = defineBuiltInTool({
  name: 'current_user',
  description: 'Tells who is asking: their user name, roles and attributes, such as their regions.',
  parameters: z.object({}),
  readOnly: true,
  async run(_input, { caller: { userName, roles, attributes } }) {
    return { text: JSON.stringify({ userName, roles, attributes }) };
  },
});
