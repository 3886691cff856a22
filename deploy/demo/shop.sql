-- A made-up shop. Every choice comes from a hash of the row's number, so each load is the same.
DROP TABLE IF EXISTS order_items, orders, products, customers;

CREATE TABLE customers (
  id INT PRIMARY KEY,
  name VARCHAR(60) NOT NULL,
  segment VARCHAR(20) NOT NULL,
  country VARCHAR(40) NOT NULL,
  signed_up_on DATE NOT NULL
) CHARACTER SET utf8mb4;

CREATE TABLE products (
  id INT PRIMARY KEY,
  name VARCHAR(60) NOT NULL,
  category VARCHAR(20) NOT NULL,
  price DECIMAL(8, 2) NOT NULL COMMENT 'List price, USD'
) CHARACTER SET utf8mb4;

CREATE TABLE orders (
  id INT PRIMARY KEY,
  customer_id INT NOT NULL,
  ordered_at DATETIME NOT NULL COMMENT 'UTC',
  channel VARCHAR(10) NOT NULL,
  status VARCHAR(10) NOT NULL COMMENT 'PAID, REFUNDED or CANCELLED',
  INDEX (ordered_at),
  FOREIGN KEY (customer_id) REFERENCES customers (id)
) CHARACTER SET utf8mb4;

CREATE TABLE order_items (
  order_id INT NOT NULL,
  product_id INT NOT NULL,
  quantity INT NOT NULL,
  unit_price DECIMAL(8, 2) NOT NULL COMMENT 'As charged, USD',
  PRIMARY KEY (order_id, product_id),
  FOREIGN KEY (order_id) REFERENCES orders (id),
  FOREIGN KEY (product_id) REFERENCES products (id)
) CHARACTER SET utf8mb4;

-- Five numbers from 0 to 1 for each n.
CREATE TEMPORARY TABLE dice (PRIMARY KEY (n))
WITH RECURSIVE hundred (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM hundred WHERE i < 99)
SELECT n,
  CONV(SUBSTR(hash, 1, 6), 16, 10) / 16777216 AS a,
  CONV(SUBSTR(hash, 7, 6), 16, 10) / 16777216 AS b,
  CONV(SUBSTR(hash, 13, 6), 16, 10) / 16777216 AS c,
  CONV(SUBSTR(hash, 19, 6), 16, 10) / 16777216 AS d,
  CONV(SUBSTR(hash, 25, 6), 16, 10) / 16777216 AS e
FROM (
  SELECT high.i * 100 + low.i + 1 AS n, MD5(CONCAT('shop', high.i, '-', low.i)) AS hash
  FROM hundred AS high, hundred AS low WHERE high.i < 50
) AS numbers;

-- The best sellers come first.
INSERT INTO products VALUES
  (1, 'House Blend', 'Coffee', 14.00), (2, 'Espresso Roast', 'Coffee', 16.50),
  (3, 'Jasmine Green', 'Tea', 11.00), (4, 'Almond Biscotti', 'Snacks', 6.50),
  (5, 'Stoneware Mug', 'Tableware', 18.00), (6, 'Ethiopia Natural', 'Coffee', 21.00),
  (7, 'Earl Grey', 'Tea', 9.50), (8, 'Paper Filters', 'Equipment', 5.00),
  (9, 'Dark Chocolate', 'Snacks', 4.80), (10, 'Colombia Decaf', 'Coffee', 17.00),
  (11, 'Ceremonial Matcha', 'Tea', 29.00), (12, 'French Press', 'Equipment', 34.00),
  (13, 'Travel Tumbler', 'Tableware', 26.00), (14, 'Cold Brew Pack', 'Coffee', 19.00),
  (15, 'Butter Shortbread', 'Snacks', 7.20), (16, 'Roasted Oolong', 'Tea', 22.00),
  (17, 'Gooseneck Kettle', 'Equipment', 69.00), (18, 'Glass Teapot', 'Tableware', 32.00),
  (19, 'Burr Grinder', 'Equipment', 129.00), (20, 'Espresso Cups', 'Tableware', 24.00);

-- Customers sign up from July 2024 on, in the order of their ids.
INSERT INTO customers
SELECT n,
  CONCAT(
    ELT(1 + FLOOR(a * 16), 'Ada', 'Ben', 'Chen', 'Dana', 'Emil', 'Farah', 'Gabriel', 'Hana',
      'Ines', 'Jonas', 'Kenji', 'Lena', 'Mei', 'Noah', 'Olga', 'Priya'), ' ',
    ELT(1 + FLOOR(b * 16), 'Adler', 'Brooks', 'Costa', 'Dunn', 'Evans', 'Fischer', 'Garcia', 'Huang',
      'Ito', 'Jensen', 'Khan', 'Lima', 'Moreau', 'Novak', 'Okafor', 'Park')),
  CASE WHEN c < 0.7 THEN 'Household' WHEN c < 0.9 THEN 'Office' ELSE 'Restaurant' END,
  ELT(1 + FLOOR(POW(d, 1.5) * 6), 'United States', 'Germany', 'China', 'United Kingdom', 'Japan', 'Brazil'),
  '2024-07-01' + INTERVAL FLOOR(POW((n - 1) / 800, 0.9) * 900 + e * 14) DAY
FROM dice WHERE n <= 800;

-- Orders grow over the two years and peak each winter. The app gains on the other channels.
INSERT INTO orders
SELECT n,
  1 + FLOOR(b * 800 * POW((day + 169) / 900, 1 / 0.9)),
  '2025-01-01' + INTERVAL day DAY + INTERVAL FLOOR(25200 + c * 54000) SECOND,
  CASE WHEN d < 0.15 + day / 2500 THEN 'App' WHEN d < 0.8 THEN 'Web' ELSE 'Store' END,
  CASE WHEN e < 0.03 THEN 'CANCELLED' WHEN e < 0.07 THEN 'REFUNDED' ELSE 'PAID' END
FROM (
  SELECT dice.*, FLOOR(730 * POW((n - 1) / 5000, 0.85) - 16 * SIN(4 * PI() * POW((n - 1) / 5000, 0.85))) AS day
  FROM dice
) AS dated;

-- Up to three products an order, at a fifth off in November.
INSERT INTO order_items
SELECT order_id, products.id, SUM(quantity), ROUND(MIN(price * share), 2)
FROM (
  SELECT orders.id AS order_id,
    1 + FLOOR(POW(MOD(a * POW(97, line), 1), 1.6) * 20) AS product_id,
    1 + FLOOR(MOD(b * POW(89, line), 1) * IF(segment = 'Household', 1.5, 5)) AS quantity,
    IF(MONTH(ordered_at) = 11, 0.8, 1) AS share
  FROM orders
  JOIN customers ON customers.id = customer_id
  JOIN dice ON n = orders.id
  JOIN (SELECT 0 AS line UNION ALL SELECT 1 UNION ALL SELECT 2) AS three ON line <= MOD(c * 83, 1) * 2.6
) AS picked
JOIN products ON products.id = product_id
GROUP BY order_id, products.id;

ANALYZE TABLE customers, products, orders, order_items;
