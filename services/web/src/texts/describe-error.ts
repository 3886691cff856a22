import { ClientError, ConnectionError } from '@tallybus/client/client-error';
import type { ErrorCode } from '@tallybus/contracts/errors';
import { defineTexts } from './define-texts.ts';

type Summaries = Partial<Record<ErrorCode, string>>;

const texts = defineTexts({
  en: {
    unreachable: 'Tallybus cannot be reached. Check your connection, then try again.',
    instead: {} as Summaries,
    before: {} as Summaries,
  },
  zh: {
    unreachable: '无法连接到 Tallybus。请检查网络后重试。',
    instead: {
      wrong_password: '用户名或密码错误。',
      session_not_found: '该对话不存在，或已被删除。',
      session_busy: '该对话还有问题正在回答。请等待，或先停止它。',
      agent_not_found: '该智能体不存在，或你无权使用。',
      agent_disabled: '该智能体已停用。',
      result_not_found: '该结果不存在，或已被删除。',
      access_narrowed: '你的数据权限已变更，无法再查看此内容。请重新提问。',
      cancelled: '已停止。',
      internal: 'Tallybus 出现内部错误，详情见服务日志。',
    },
    before: {
      invalid_request: '输入有误',
      not_logged_in: '未登录',
      forbidden: '没有权限',
      table_not_allowed: '无权查询该表',
      not_found: '未找到',
      conflict: '操作冲突',
      too_large: '内容过大',
      model_required: '需要模型',
      model_not_found: '未找到模型',
      model_failed: '模型调用失败',
      sql_refused: '查询被拒绝',
      sql_failed: '查询失败',
      sql_timeout: '查询超时',
      chart_invalid: '无法绘制该图表',
      rate_limited: '请求过于频繁',
      budget_exceeded: '已超出用量上限',
      deadline_exceeded: '回答超时',
      source_unavailable: '数据源不可用',
      tool_failed: '工具调用失败',
      retrieval_failed: '知识库检索失败',
      service_unavailable: '服务暂不可用',
    },
  },
});

/** The gateway writes in English. Another language gets a summary, and keeps any particulars. */
export function describeFailure({ code, message }: { code: ErrorCode; message: string }): string {
  const { instead, before } = texts.current();
  return instead[code] ?? (before[code] ? `${before[code]}：${message}` : message);
}

export function describeError(error: unknown): string {
  if (error instanceof ConnectionError && !error.message.includes('WebSocket')) {
    return texts.current().unreachable;
  }
  if (error instanceof ClientError) return describeFailure(error);
  return error instanceof Error ? error.message : String(error);
}
