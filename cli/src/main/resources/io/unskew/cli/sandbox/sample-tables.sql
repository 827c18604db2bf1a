-- The sandbox's sample tables. ${rows} is the size of the large ones.
SET hive.stats.column.autogather=false;

CREATE TEMPORARY TABLE numbers STORED AS ORC AS
SELECT i, pmod(murmur_hash(i), 100) AS dice, pmod(murmur_hash(-i), 1000003) AS noise
FROM (SELECT 1) one LATERAL VIEW posexplode(split(space(${rows} - 1), ' ')) n AS i, blank;

CREATE TABLE products (product_id STRING, category STRING, price DECIMAL(8, 2)) STORED AS ORC;

CREATE TABLE orders (
  order_id BIGINT, product_id STRING, user_id INT, quantity INT, country STRING
) STORED AS ORC;

CREATE TABLE users (user_id INT, name STRING)
CLUSTERED BY (user_id) INTO 6 BUCKETS STORED AS ORC;

CREATE TABLE visits (visit_id BIGINT, user_id INT, page STRING)
CLUSTERED BY (user_id) INTO 8 BUCKETS STORED AS ORC;

CREATE TABLE accounts (account_id INT, balance INT)
CLUSTERED BY (account_id) INTO 8 BUCKETS STORED AS ORC TBLPROPERTIES ('bucketing_version' = '1');

CREATE TABLE orders_by_country (order_id BIGINT, quantity INT)
PARTITIONED BY (country STRING) STORED AS ORC;

FROM numbers
INSERT INTO products
SELECT concat('product_', i), concat('category_', i % 20), 1 + dice
WHERE i < ${rows} DIV 20
-- One product has 40% of the orders, and one country 70%.
INSERT INTO orders
SELECT i, concat('product_', if(dice < 40, 1, noise % (${rows} DIV 20))),
  1 + noise % (${rows} DIV 10), 1 + i % 5, if(i % 10 < 7, 'CN', array('DE', 'FR', 'US')[i % 3])
INSERT INTO users
SELECT 1 + i, concat('user_', 1 + i)
WHERE i < ${rows} DIV 10
-- NULL and 0 stand for "not logged in", and user 42 is a crawler.
INSERT INTO visits
SELECT i,
  CASE WHEN dice < 20 THEN NULL WHEN dice < 30 THEN 0 WHEN dice < 45 THEN 42
    ELSE 1 + noise % (${rows} DIV 10) END,
  concat('/page/', noise % 500);

-- The ids go up in steps of 4, so Hive's old hash fills two of the eight buckets.
INSERT INTO accounts SELECT 4 * i, noise FROM numbers WHERE i < ${rows} DIV 4;
