-- report: takings by country of birth
SELECT c_birth_country, sum(ss_net_paid), count(*) FROM store_sales JOIN customer ON ss_customer_sk = c_customer_sk GROUP BY c_birth_country;

-- report: takings by category and year
SELECT i_category, d_year, sum(ss_ext_sales_price)
FROM store_sales JOIN item ON ss_item_sk = i_item_sk JOIN date_dim ON ss_sold_date_sk = d_date_sk
GROUP BY i_category, d_year;

-- report: a star with states
SELECT ca_state, i_class, sum(ss_quantity * ss_sales_price - ss_coupon_amt)
FROM store_sales JOIN customer ON ss_customer_sk = c_customer_sk JOIN customer_address ON c_current_addr_sk = ca_address_sk
JOIN item ON ss_item_sk = i_item_sk GROUP BY ca_state, i_class;

-- report: sales without a known customer
SELECT c_preferred_cust_flag, count(*), avg(ss_net_paid)
FROM store_sales LEFT JOIN customer ON ss_customer_sk = c_customer_sk GROUP BY c_preferred_cust_flag;

-- report: customers and their spending
SELECT c_birth_year, count(ss_ticket_number), sum(ss_net_paid)
FROM customer LEFT JOIN store_sales ON ss_customer_sk = c_customer_sk GROUP BY c_birth_year;

-- report: items and their large orders
SELECT i_brand, count(ss_item_sk)
FROM item LEFT JOIN store_sales ON ss_item_sk = i_item_sk AND ss_sales_price > i_current_price GROUP BY i_brand;

-- report: tickets of each store
SELECT ss_store_sk, count(DISTINCT ss_ticket_number) FROM store_sales GROUP BY ss_store_sk;

-- report: buyers, tickets and takings of each store
SELECT ss_store_sk, count(DISTINCT ss_customer_sk), count(DISTINCT ss_ticket_number), sum(ss_net_paid)
FROM store_sales GROUP BY ss_store_sk;

-- report: the year in figures
SELECT count(DISTINCT ss_customer_sk), count(DISTINCT ss_item_sk), sum(ss_net_profit) FROM store_sales;

-- report: buyers who used a coupon
SELECT i_category, count(DISTINCT IF(ss_coupon_amt > 0, ss_customer_sk, NULL)), count(DISTINCT ss_ticket_number)
FROM store_sales JOIN item ON ss_item_sk = i_item_sk GROUP BY i_category;

-- report: the ten largest sales of each store
SELECT * FROM (
  SELECT ss_store_sk, ss_ticket_number, ss_net_paid, rank() OVER (PARTITION BY ss_store_sk ORDER BY ss_net_paid DESC) place
  FROM store_sales WHERE ss_net_paid > 0) t
WHERE place <= 10;

-- report: each sale's share of its item
SELECT count(*), max(share) FROM (
  SELECT ss_net_paid / sum(ss_net_paid) OVER (PARTITION BY ss_item_sk) share FROM store_sales) t;

-- report: running takings of each store
SELECT ss_store_sk, max(running) FROM (
  SELECT ss_store_sk, sum(ss_net_paid) OVER (PARTITION BY ss_store_sk ORDER BY ss_sold_date_sk) running FROM store_sales) t
GROUP BY ss_store_sk;

-- report: days between purchases
SELECT gap, count(*) FROM (
  SELECT ss_sold_date_sk - lag(ss_sold_date_sk) OVER (PARTITION BY ss_customer_sk ORDER BY ss_sold_date_sk) gap FROM store_sales) t
GROUP BY gap;

-- report: deciles of the basket
SELECT decile, max(ss_net_paid) FROM (
  SELECT ss_net_paid, ntile(10) OVER (PARTITION BY ss_store_sk ORDER BY ss_net_paid) decile FROM store_sales) t
GROUP BY decile;

-- report: the rate of returns
SELECT ss_store_sk, count(sr_ticket_number), count(*)
FROM store_sales LEFT JOIN store_returns ON ss_ticket_number = sr_ticket_number AND ss_item_sk = sr_item_sk GROUP BY ss_store_sk;

-- report: sales to customers who return things
SELECT ss_store_sk, sum(ss_net_paid) FROM store_sales
WHERE EXISTS (SELECT 1 FROM store_returns WHERE sr_customer_sk = ss_customer_sk) GROUP BY ss_store_sk;

-- report: sales above their item's average
WITH means AS (SELECT ss_item_sk item, avg(ss_sales_price) mean FROM store_sales GROUP BY ss_item_sk)
SELECT ss_store_sk, count(*) FROM store_sales JOIN means ON ss_item_sk = item WHERE ss_sales_price > mean GROUP BY ss_store_sk;

-- report: returns after a purchase
SELECT count(*), sum(sr_return_amt) FROM store_sales JOIN store_returns ON ss_customer_sk = sr_customer_sk
WHERE ss_quantity > 98 AND sr_return_quantity > 40 AND sr_returned_date_sk > ss_sold_date_sk;

-- report: a rollup of categories
SELECT i_category, i_class, sum(ss_net_profit) FROM store_sales JOIN item ON ss_item_sk = i_item_sk GROUP BY ROLLUP (i_category, i_class);

-- etl: a flat table of sales
CREATE TABLE target STORED AS ORC AS
SELECT s.*, c_last_name, c_birth_country, i_product_name, i_category
FROM store_sales s LEFT JOIN customer ON ss_customer_sk = c_customer_sk JOIN item ON ss_item_sk = i_item_sk;

-- etl: the same in Parquet
CREATE TABLE target STORED AS PARQUET AS
SELECT ss_ticket_number, ss_net_paid, i_brand, i_item_desc FROM store_sales JOIN item ON ss_item_sk = i_item_sk;

-- etl: partitions by store
CREATE TABLE target (ticket BIGINT, item BIGINT, paid DECIMAL(7,2)) PARTITIONED BY (store BIGINT) STORED AS ORC;
INSERT OVERWRITE TABLE target SELECT ss_ticket_number, ss_item_sk, ss_net_paid, ss_store_sk FROM store_sales;

-- etl: partitions by store, after a join
CREATE TABLE target (ticket BIGINT, name STRING, paid DECIMAL(7,2)) PARTITIONED BY (store BIGINT) STORED AS ORC;
INSERT OVERWRITE TABLE target SELECT ss_ticket_number, c_last_name, ss_net_paid, ss_store_sk FROM store_sales JOIN customer ON ss_customer_sk = c_customer_sk;

-- etl: transactional partitions
CREATE TABLE target (ticket BIGINT, brand STRING) PARTITIONED BY (store BIGINT) STORED AS ORC TBLPROPERTIES ('transactional'='true');
INSERT INTO target SELECT ss_ticket_number, i_brand, ss_store_sk FROM store_sales JOIN item ON ss_item_sk = i_item_sk;

-- etl: an insert-only table
CREATE TABLE target (ticket BIGINT, email STRING) STORED AS ORC
TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only');
INSERT INTO target SELECT ss_ticket_number, c_email_address FROM store_sales LEFT JOIN customer ON ss_customer_sk = c_customer_sk;

-- etl: MERGE of names into sales
CREATE TABLE target STORED AS ORC TBLPROPERTIES ('transactional'='true') AS
SELECT ss_ticket_number ticket, ss_customer_sk customer, '' name FROM store_sales;
MERGE INTO target t USING customer c ON t.customer = c_customer_sk
WHEN MATCHED AND c_birth_month = 1 THEN UPDATE SET name = c_last_name
WHEN NOT MATCHED THEN INSERT VALUES (0, c_customer_sk, c_last_name);

-- etl: MERGE of new sales
CREATE TABLE target (ticket BIGINT, item BIGINT) PARTITIONED BY (store BIGINT) STORED AS ORC TBLPROPERTIES ('transactional'='true');
INSERT INTO target SELECT DISTINCT ss_ticket_number, ss_item_sk, ss_store_sk FROM store_sales WHERE ss_quantity < 5;
MERGE INTO target t USING store_sales s ON t.ticket = ss_ticket_number AND t.item = ss_item_sk
WHEN NOT MATCHED THEN INSERT VALUES (ss_ticket_number, ss_item_sk, ss_store_sk);

-- etl: DELETE of customers who asked for it
CREATE TABLE target STORED AS ORC TBLPROPERTIES ('transactional'='true') AS SELECT ss_ticket_number ticket, ss_customer_sk customer FROM store_sales;
DELETE FROM target WHERE customer IN (SELECT c_customer_sk FROM customer WHERE c_customer_sk % 4 = 0);

-- etl: the latest sale of each customer
CREATE TABLE target STORED AS ORC AS
SELECT ss_customer_sk, ss_ticket_number FROM (
  SELECT *, row_number() OVER (PARTITION BY ss_customer_sk ORDER BY ss_sold_date_sk DESC, ss_ticket_number) n FROM store_sales) t
WHERE n = 1;

-- etl: the latest price of each item, with its name
CREATE TABLE target STORED AS ORC AS
WITH latest AS (
  SELECT ss_item_sk, ss_sales_price FROM store_sales
  QUALIFY row_number() OVER (PARTITION BY ss_item_sk ORDER BY ss_ticket_number DESC, ss_sales_price) = 1)
SELECT i_product_name, ss_sales_price FROM latest JOIN item ON ss_item_sk = i_item_sk;

-- etl: duplicates removed
CREATE TABLE target STORED AS ORC AS SELECT DISTINCT ss_customer_sk, ss_item_sk, ss_store_sk FROM store_sales;

-- etl: sessions
CREATE TABLE target STORED AS ORC AS
WITH gaps AS (
  SELECT ss_customer_sk who, ss_sold_date_sk day,
    IF(ss_sold_date_sk - lag(ss_sold_date_sk) OVER (PARTITION BY ss_customer_sk ORDER BY ss_sold_date_sk) > 7, 1, 0) gap
  FROM store_sales)
SELECT who, day, sum(gap) OVER (PARTITION BY who ORDER BY day) session FROM gaps;

-- etl: row numbers as keys
CREATE TABLE target STORED AS ORC AS
SELECT row_number() OVER (ORDER BY ss_ticket_number, ss_item_sk) id, ss_ticket_number, ss_item_sk FROM store_sales;

-- etl: a key inside JSON
CREATE TABLE target STORED AS ORC AS
SELECT ticket, c_last_name
FROM (SELECT ss_ticket_number ticket, concat('{"who":', ss_customer_sk, '}') payload FROM store_sales) e
LEFT JOIN customer ON CAST(get_json_object(payload, '$.who') AS BIGINT) = c_customer_sk;

-- etl: keys from json_tuple
CREATE TABLE target STORED AS ORC AS
SELECT ticket, i_brand FROM (
  SELECT ss_ticket_number ticket, what FROM store_sales LATERAL VIEW json_tuple(concat('{"what":', ss_item_sk, '}'), 'what') j AS what) e
JOIN item ON CAST(what AS BIGINT) = i_item_sk;

-- etl: baskets taken apart
CREATE TABLE target STORED AS ORC AS
SELECT ticket, i_category FROM (
  SELECT ticket, thing FROM (SELECT ss_ticket_number ticket, collect_list(ss_item_sk) things FROM store_sales GROUP BY ss_ticket_number) b
  LATERAL VIEW explode(things) t AS thing) e
JOIN item ON thing = i_item_sk;

-- etl: tickets with their buyer
CREATE TABLE target STORED AS ORC AS
WITH tickets AS (SELECT ss_ticket_number ticket, ss_item_sk, min(ss_customer_sk) who, sum(ss_net_paid) paid FROM store_sales GROUP BY ss_ticket_number, ss_item_sk)
SELECT ticket, paid, c_email_address FROM tickets JOIN customer ON who = c_customer_sk;

-- etl: sales and customers reconciled
CREATE TABLE target STORED AS ORC AS
SELECT ss_ticket_number, c_customer_id FROM store_sales FULL JOIN customer ON ss_customer_sk = c_customer_sk;

-- etl: sales and returns as one ledger
CREATE TABLE target STORED AS ORC AS
SELECT c_customer_id, amount FROM (
  SELECT ss_customer_sk who, ss_net_paid amount FROM store_sales UNION ALL SELECT sr_customer_sk, -sr_return_amt FROM store_returns) ledger
JOIN customer ON who = c_customer_sk;
