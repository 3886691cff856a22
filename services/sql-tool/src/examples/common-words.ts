import { extractTerms } from '../catalog/terms.ts';

/** The general vocabulary of questions about data. No word of it identifies a row. */
const english = `about above across active actual add after again against age ago amount annual
  annually apart appear around ascending average avg back balance bar based before beginning below
  best better between big bigger biggest bottom bought break breakdown bring brought but buy buyer
  calculate calendar came cancel canceled cancelled category change chart cheap cheapest churn client
  closed column come common compare comparison complete conversion cost could count create cumulative
  current currently customer daily data date day decimal decline decrease descending detail difference
  different discount display distinct distribution don down drop due duplicate during earlier earliest
  early earn else employee empty end equal ever every everyone everything exclude excluding exist
  expense expensive far fast fastest few fewer fewest figure filter first fiscal five four frequency
  frequent full gave generate get given go gone good got grand graph greater greatest grew gross group
  grow growth half handle happen high higher highest hold hour hourly id if inactive include income
  increase integer invoice item just keep kind large larger largest last late later latest least left
  length less level like line long longer longest look loss lost low lower lowest made make margin max
  maximum mean median middle min mine minimum minus minute missing money month monthly must my name
  need net never new newest next no non none not note now null number numeric off often old older
  oldest once one only open order other out outstanding over overall overdue own paid part past pay
  payment pending people per percent percentage perform performance period pie place placed plot plus
  popular previous price prior product profit proportion purchase quantity quarter quarterly range rank
  rate ratio receive recent recently record refund region repeat report result revenue rolling round
  row run running sale same second see sell seller send sent share ship shipped should signed since
  single size slow small smallest so sold some sort spend spent split start status still stock sum
  summary table take tax tell ten text then third three through time timestamp today together top total
  trend turnover twice two type under unique unit unpaid until up us use used user value varchar versus
  volume vs want week weekday weekend weekly were while whole why will within without worst worth would
  year yearly yesterday yet you your ytd zero january february march april may june july august
  september october november december belong born call contain hire live locate work`;

const chinese = `的 了 和 与 及 或 是 有 在 按 从 到 至 为 把 被 对 比 不 没 未 已 各 每 个 张 条 笔 位 名 件 次 单
  年 月 日 天 周 季 度 上 下 本 今 去 昨 前 后 近 最 多 少 高 低 大 小 总 共 数 量 额 率 几 哪 些 谁 我 们 请 吗 呢
  中 内 一 二 三 四 五 六 七 八 九 十 两 第 新 都 过 这 那 卖 买 好 差 所有 全部 什么 怎么样 如何 查询 统计 列出 显示
  计算 汇总 合计 累计 平均 分别 分组 分布 排名 排行 排序 占比 比例 同比 环比 增长 下降 变化 趋势 情况 明细 列表 销售
  销量 收入 营收 利润 毛利 成本 费用 金额 价格 单价 客单价 订单 发票 客户 用户 会员 员工 产品 商品 门店 部门 地区 区域
  城市 国家 渠道 类别 品类 分类 类型 状态 库存 支付 付款 退款 退货 完成 取消 发货 消费 购买 业绩 时间 日期 小时 目前
  当前 现在 超过 以上 以下 之间 其中 活跃 注册 有效 柱状图 折线图 饼图 人 数据 记录`;

export const commonTerms: ReadonlySet<string> = new Set(extractTerms(english));
export const commonChineseWords: ReadonlySet<string> = new Set(chinese.split(/\s+/));
