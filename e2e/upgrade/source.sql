CREATE DATABASE shop CHARACTER SET utf8mb4;
USE shop;
CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(20), region VARCHAR(20), phone VARCHAR(20));
CREATE TABLE invoices (
  id INT PRIMARY KEY,
  customer_id INT NOT NULL,
  issued_at DATETIME NOT NULL,
  amount DECIMAL(12, 2) NOT NULL,
  FOREIGN KEY (customer_id) REFERENCES customers (id)
);
INSERT INTO customers VALUES (1, '茶叶店 🍵', 'East', '111'), (2, 'Mill', 'West', '222');
INSERT INTO invoices VALUES
  (1, 1, '2026-03-01 10:00:00', 10.50),
  (2, 1, '2026-04-01 10:00:00', 20.00),
  (3, 2, '2026-04-02 10:00:00', 400.25);
CREATE USER shop_reader IDENTIFIED BY 'source-password';
GRANT SELECT ON shop.* TO shop_reader;
