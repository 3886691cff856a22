kind: source
name: shop demo
url: !env DEMO_URL
username: !env DEMO_USERNAME
password: !env DEMO_PASSWORD
allowedTables: [customers, products, orders, order_items]
---
kind: report
name: shop sales
source: shop demo
definition:
  label: { en: Shop sales, zh: 商店销售 }
  table: order_items
  joins:
    - { table: orders, match: { id: order_id } }
    - { table: customers, match: { id: orders.customer_id } }
    - { table: products, match: { id: product_id } }
  time: { column: orders.ordered_at, synonyms: [order date, 下单时间] }
  metrics:
    revenue:
      label: { en: Revenue, zh: 销售额 }
      synonyms: [sales, turnover, sell, selling, spend, spent, 收入, 营收, 金额, 卖]
      aggregate: sum
      column: unit_price
      times: quantity
      where: &paid { orders.status: PAID }
      unit: &dollars { en: USD, zh: 美元 }
    orders:
      label: { en: Orders, zh: 订单数 }
      synonyms: [order count, 订单, 订单量]
      aggregate: countDistinct
      column: order_id
      where: *paid
      missing: zero
    units:
      label: { en: Units sold, zh: 销量 }
      synonyms: [quantity, items sold]
      qualifiers: [sold]
      aggregate: sum
      column: quantity
      where: *paid
      missing: zero
    buyers:
      label: { en: Buyers, zh: 购买人数 }
      synonyms: [active customers, paying customers]
      aggregate: countDistinct
      column: orders.customer_id
      where: *paid
    average_order_value:
      label: { en: Average order value, zh: 客单价 }
      synonyms: [AOV]
      aggregate: ratio
      numerator: revenue
      denominator: orders
      unit: *dollars
    gross_sales:
      label: { en: Gross sales, zh: 退款前销售额 }
      aggregate: sum
      column: unit_price
      times: quantity
      where: { orders.status: [PAID, REFUNDED] }
      unit: *dollars
    refunds:
      label: { en: Refunds, zh: 退款额 }
      synonyms: [退款]
      aggregate: sum
      column: unit_price
      times: quantity
      where: { orders.status: REFUNDED }
      missing: zero
      unit: *dollars
    refunded_orders:
      label: { en: Refunded orders, zh: 退款订单数 }
      aggregate: countDistinct
      column: order_id
      where: { orders.status: REFUNDED }
      missing: zero
    refund_rate:
      label: { en: Refund rate, zh: 退款率 }
      aggregate: ratio
      numerator: refunds
      denominator: gross_sales
      percent: true
  dimensions:
    category:
      label: { en: Category, zh: 品类 }
      synonyms: [product category, 类别]
      column: products.category
      values: { Coffee: [咖啡], Tea: [茶], Equipment: [器具], Tableware: [餐具], Snacks: [零食] }
    product: { label: { en: Product, zh: 商品 }, synonyms: [产品], column: products.name }
    channel:
      label: { en: Channel, zh: 渠道 }
      column: orders.channel
      values: { Web: [website, 网站], App: [应用], Store: [门店] }
    customer: { label: { en: Customer, zh: 客户 }, column: customers.name, key: customers.id }
    country:
      label: { en: Country, zh: 国家 }
      column: customers.country
      values:
        United States: [USA, US, 美国]
        United Kingdom: [UK, 英国]
        Germany: [德国]
        China: [中国]
        Japan: [日本]
        Brazil: [巴西]
    segment:
      label: { en: Segment, zh: 客群 }
      synonyms: [customer segment]
      column: customers.segment
---
kind: report
name: shop customers
source: shop demo
definition:
  label: { en: Shop customers, zh: 商店客户 }
  table: customers
  time: { column: signed_up_on }
  metrics:
    new_customers:
      label: { en: New customers, zh: 新客户数 }
      synonyms: [signups, sign-ups, 新客户, 新增客户]
      qualifiers: [signed up]
      aggregate: count
      missing: zero
  dimensions:
    country:
      label: { en: Country, zh: 国家 }
      column: country
      values:
        United States: [USA, US, 美国]
        United Kingdom: [UK, 英国]
        Germany: [德国]
        China: [中国]
        Japan: [日本]
        Brazil: [巴西]
    segment: { label: { en: Segment, zh: 客群 }, synonyms: [customer segment], column: segment }
---
kind: example
source: shop demo
question: How many customers ordered more than once?
sql: |-
  SELECT COUNT(*) AS repeat_customers
  FROM (SELECT customer_id FROM orders WHERE status = 'PAID' GROUP BY customer_id HAVING COUNT(*) > 1) AS repeated
---
kind: agent
name: Shop Analyst
description: Two years of a generated coffee and tea shop, 2025 and 2026
source: shop demo
reports: [shop sales, shop customers]
systemPrompt: |-
  You analyse a shop that sells coffee, tea and what goes with them.
  Revenue is quantity times unit_price, in USD, over orders whose status is 'PAID'. Times are UTC.
suggestedQuestions:
  - Monthly revenue by category in 2026 as a line chart
  - Top 10 products by revenue in 2026 as a horizontal bar chart
  - Quarterly revenue in 2026 year over year as a bar chart
  - Share of revenue by channel as a pie chart
  - Which category has the highest refund rate?
  - Average order value and orders by country in Q4 2026
  - Monthly new customers in 2025 as a bar chart
  - 2026年各国家的销售额，柱状图
