kind: source
name: demo
url: !env DEMO_URL
username: !env DEMO_USERNAME
password: !env DEMO_PASSWORD
allowedTables: [demo_agent_sales_order]
timezone: Asia/Shanghai
---
kind: report
name: sales
source: demo
definition:
  label: { en: Sales, zh: 销售 }
  table: demo_agent_sales_order
  time:
    column: paid_at
    zone: Asia/Shanghai
    storedIn: Asia/Shanghai
    synonyms: [payment time, payment date, 支付时间, 付款时间]
  metrics:
    paid_amount:
      label: { en: Paid sales, zh: 已支付销售额 }
      synonyms:
        [
          sales,
          sales amount,
          amount,
          revenue,
          turnover,
          order amount,
          sell,
          sold,
          selling,
          销售额,
          销售金额,
          销售总额,
          销售,
          金额,
          支付金额,
          订单金额,
          收入,
          营收,
          营业额,
          业绩,
          卖,
        ]
      aggregate: sum
      column: paid_amount
      where: { order_status: PAID }
      unit: { en: CNY, zh: 元 }
      qualifiers: [paid, paid orders, 已支付, 已付款, 已支付订单, 已付款订单]
    order_count:
      label: { en: Paid orders, zh: 已支付订单数 }
      synonyms: [orders, order count, order volume, 订单数, 订单数量, 订单量, 单量, 订单]
      aggregate: count
      where: { order_status: PAID }
      qualifiers: [paid, 已支付, 已付款]
  dimensions:
    region:
      label: { en: Region, zh: 地区 }
      synonyms: [area, regional, 区域, 大区]
      column: region
      values:
        华东: [East, East China, Eastern]
        华南: [South, South China, Southern]
        华北: [North, North China, Northern]
        西部: [West, West China, Western]
---
kind: agent
name: Sales Report Assistant
description: Reports on the demo sales orders
source: demo
reports: [sales]
systemPrompt: |-
  You report on sales orders.
  Sales and order counts include only orders whose order_status is 'PAID', dated by paid_at.
  paid_amount is in CNY yuan. Times are Asia/Shanghai; a period includes its start, not its end.
  A chart's title names the period, the metric and the unit.
suggestedQuestions:
  - Show paid sales by region for August 2026, sorted by amount descending, as a bar chart in CNY yuan
  - Monthly paid sales in 2026 as a line chart
  - Which region has the most orders in August 2026?
  - 2026年8月各地区销售额占比饼图
