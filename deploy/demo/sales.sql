CREATE TABLE IF NOT EXISTS demo_agent_sales_order (
  id BIGINT PRIMARY KEY,
  paid_at DATETIME NOT NULL COMMENT 'Asia/Shanghai time',
  region VARCHAR(32) NOT NULL COMMENT '华东 East, 华南 South, 华北 North, 西部 West',
  paid_amount DECIMAL(12, 2) NOT NULL COMMENT 'CNY yuan',
  order_status VARCHAR(16) NOT NULL COMMENT 'PAID or CANCELLED'
) CHARACTER SET utf8mb4 COMMENT 'Sales orders';

INSERT IGNORE INTO demo_agent_sales_order VALUES
  (1, '2026-08-01 10:00:00', '华东', 1200.00, 'PAID'),
  (2, '2026-08-03 11:00:00', '华东', 800.00, 'PAID'),
  (3, '2026-08-08 12:00:00', '华东', 2000.00, 'PAID'),
  (4, '2026-08-02 10:00:00', '华南', 1500.00, 'PAID'),
  (5, '2026-08-15 11:00:00', '华南', 900.00, 'PAID'),
  (6, '2026-08-04 10:00:00', '华北', 600.00, 'PAID'),
  (7, '2026-08-21 11:00:00', '华北', 1400.00, 'PAID'),
  (8, '2026-08-06 10:00:00', '西部', 500.00, 'PAID'),
  (9, '2026-08-31 23:59:59', '西部', 700.00, 'PAID'),
  (10, '2026-08-20 10:00:00', '华东', 9999.00, 'CANCELLED'),
  (11, '2026-07-31 23:59:59', '华南', 8888.00, 'PAID'),
  (12, '2026-09-01 00:00:00', '华北', 7777.00, 'PAID');
