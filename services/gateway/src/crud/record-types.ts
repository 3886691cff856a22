import type { z } from 'zod';

type Flatten<Type> = { [Key in keyof Type]: Type[Key] };

/** The fields that have a column of the same name. A nullable column makes its field nullable. */
type ColumnFields<Row, Shape> = {
  -readonly [Name in keyof Shape & keyof Row]:
    | Exclude<z.output<Shape[Name]>, undefined>
    | (null extends Row[Name] ? null : never);
};

type GeneratedFields<Row, Secret, Owned> = { id: string; revision: number } & {
  [Name in keyof Row & ('createTime' | 'updateTime')]: string;
} & ([Secret] extends [never] ? unknown : { hasSecret: boolean }) &
  ([Owned] extends [true] ? { userId: string } : unknown);

/** The static types of a resource's API. `response` is the type of what `viewSchema` builds. */
export interface RecordTypes<Row, Fields extends z.ZodObject, Shown, Secret, Owned> {
  response: Flatten<
    Omit<ColumnFields<Row, Fields['shape']>, keyof Shown> &
      GeneratedFields<Row, Secret, Owned> & {
        -readonly [Name in keyof Shown]: z.output<Shown[Name]>;
      }
  >;
  request: z.input<Fields>;
}
