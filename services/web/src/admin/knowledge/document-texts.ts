import { defineTexts } from '../../texts/define-texts.ts';

export const useDocumentTexts = defineTexts({
  en: {
    title: 'Documents',
    description: '',
    add: 'Upload files',
    none: 'No documents yet',
    uploadHint: (megabytes: number) =>
      `Or drop them here: PDF, DOCX, XLSX, CSV, Markdown, HTML or text, up to ${megabytes} MB each.`,
    tooLarge: (megabytes: number) =>
      `A file may be at most ${megabytes} MB. Split it into several.`,
    states: { waiting: 'Waiting', parsing: 'Parsing', done: 'Ready', failed: 'Failed' },
    chunks: 'Chunks',
    size: 'Size',
    rename: 'Rename',
    parse: 'Parse again',
    parseOne: (name: string) => `Parse ${name} again`,
    parseAll: 'Parse all again',
    parseHint: 'The chunks are made anew from the file, so any edits to them are lost.',
    fields: { name: ['Name'] },
  },
  zh: {
    title: '文档',
    description: '',
    add: '上传文件',
    none: '还没有文档',
    uploadHint: (megabytes) =>
      `或拖放到此处：PDF、DOCX、XLSX、CSV、Markdown、HTML 或文本，每个不超过 ${megabytes} MB。`,
    tooLarge: (megabytes) => `文件不能超过 ${megabytes} MB，请拆分后上传。`,
    states: { waiting: '等待中', parsing: '解析中', done: '已就绪', failed: '失败' },
    chunks: '片段',
    size: '大小',
    rename: '重命名',
    parse: '重新解析',
    parseOne: (name) => `重新解析 ${name}`,
    parseAll: '全部重新解析',
    parseHint: '片段将根据原文件重新生成，对片段的修改会丢失。',
    fields: { name: ['名称'] },
  },
});

export const useChunkTexts = defineTexts({
  en: {
    title: 'Chunks',
    description: '',
    add: 'New chunk',
    none: 'No chunks',
    chunk: (number: number) => `Chunk ${number}`,
    page: (number: number) => `page ${number}`,
    fields: { content: ['Text'] },
  },
  zh: {
    title: '片段',
    description: '',
    add: '新建片段',
    none: '没有片段',
    chunk: (number) => `片段 ${number}`,
    page: (number) => `第 ${number} 页`,
    fields: { content: ['内容'] },
  },
});
