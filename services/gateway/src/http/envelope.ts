import { z } from 'zod';

export interface Envelope<Data> {
  code: 200;
  msg: string;
  data: Data;
}

/** It has no `data` key: RuoYi's admin client would read that instead of the rows. */
export interface Page<Row> {
  code: 200;
  msg: string;
  rows: Row[];
  total: number;
}

export function ok<Data>(data: Data): Envelope<Data> {
  return { code: 200, msg: '操作成功', data };
}

export function page<Row>(rows: Row[], total: number): Page<Row> {
  return { code: 200, msg: '查询成功', rows, total };
}

/** For a route's `response`: documents what `ok` sends. */
export function okSchema<Data>(data: z.ZodType<Data>): { 200: z.ZodType<Envelope<Data>> } {
  return { 200: z.object({ code: z.literal(200), msg: z.string(), data }) };
}

/** For a route's `response`: documents what `page` sends. */
export function pageSchema<Row>(row: z.ZodType<Row>): { 200: z.ZodType<Page<Row>> } {
  return {
    200: z.object({ code: z.literal(200), msg: z.string(), rows: z.array(row), total: z.int() }),
  };
}
