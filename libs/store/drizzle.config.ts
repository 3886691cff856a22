import { defineConfig } from 'drizzle-kit';

export default defineConfig({
  dialect: 'mysql',
  schema: './src/tables',
  out: './migrations',
  casing: 'snake_case',
});
