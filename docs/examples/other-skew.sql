-- Skew in other steps than a plain join, on the sandbox's tables.

-- A window: the newest order of each product.
SELECT order_id, product_id
FROM (
  SELECT *, row_number() OVER (PARTITION BY product_id ORDER BY order_id DESC) AS age
  FROM orders) ranked
WHERE age = 1;

-- COUNT DISTINCT: one country has 70% of the orders.
SELECT country, count(DISTINCT user_id) AS buyers, sum(quantity) AS items
FROM orders
GROUP BY country;

-- A dynamic partition.
INSERT OVERWRITE TABLE orders_by_country PARTITION (country)
SELECT order_id, quantity, country FROM orders;

-- Two tables that are bucketed on the join key, but differently.
SELECT u.name, count(*) AS visits
FROM visits v
JOIN users u ON v.user_id = u.user_id
GROUP BY u.name;
