-- One product has 40% of the sandbox's orders.
SELECT p.category, sum(o.quantity * p.price) AS revenue, count(*) AS orders
FROM orders o
JOIN products p ON o.product_id = p.product_id
GROUP BY p.category;
