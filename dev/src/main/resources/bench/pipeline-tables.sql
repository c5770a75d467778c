-- The tables of pipeline.sql. Each takes as many ids as the number after its name, times the scale.
-- Every value is a function of the id, through draw(seed, salt), which is uniform from 0 to 1.

-- A clickstream. One event in 20 was delivered twice, as an identical row.
-- A tenth of the users cause nearly half of the events, and 60% of the events have no account.
-- case: events 2000000
WITH deliveries AS (
  SELECT if(draw(id, 1) < 0.05, bigint(draw(id, 2) * id_count), id) AS n, id_count FROM ids),
visits AS (
  SELECT n, id_count, bigint(pow(draw(n, 3), 3) * id_count / 10) AS visitor,
    bigint(pow(draw(n, 4), 2) * 50000) AS item
  FROM deliveries)
SELECT uuid_of(n, 'event') AS event_id,
  uuid_of(visitor, 'user') AS user_id,
  substr(md5(concat_ws('/', visitor, n * 8 DIV id_count)), 1, 16) AS session_id,
  if(draw(n, 5) < 0.6, NULL, substr(md5(concat('account', bigint(draw(n, 6) * id_count / 4))), 1, 24))
    AS account_id,
  timestamp_micros(1767225600000000 + bigint(n / id_count * 604800000000) + bigint(draw(n, 7) * 60000000))
    AS occurred_at,
  array('view', 'scroll', 'click', 'search', 'add_to_cart', 'purchase')[int(pow(draw(n, 8), 3) * 6)] AS kind,
  concat('https://shop.example.com/catalog/',
    array('books', 'garden', 'kitchen', 'outdoor', 'toys', 'electronics')[int(item % 6)],
    '/item-', item, if(draw(n, 9) < 0.3, concat('?ref=', substr(md5(string(n)), 1, 8)), '')) AS url,
  round(pow(draw(n, 10), 4) * 500, 2) AS amount,
  -ln(1 - draw(n, 11)) * 120 AS latency_ms,
  named_struct(
    'os', array('Android', 'iOS', 'Windows', 'macOS', 'Linux')[int(pow(draw(visitor, 12), 2) * 5)],
    'version', concat_ws('.', 10 + int(draw(visitor, 13) * 8), int(draw(visitor, 14) * 6)),
    'width', 320 + 16 * int(draw(visitor, 15) * 100),
    'mobile', draw(visitor, 12) < 0.6) AS device,
  map_filter(
    map('locale', array('en-US', 'en-GB', 'de-DE', 'fr-FR', 'ja-JP')[int(draw(visitor, 16) * 5)],
      'campaign', if(draw(n, 17) < 0.4, concat('campaign-', int(draw(n, 18) * 300)), NULL),
      'variant', if(draw(n, 19) < 0.7, chr(65 + int(draw(visitor, 20) * 4)), NULL)),
    (name, value) -> value IS NOT NULL) AS properties,
  transform(slice(array(21, 22, 23, 24), 1, int(draw(n, 25) * 5)),
    salt -> concat('tag', int(pow(draw(n, salt), 2) * 1000))) AS tags
FROM visits;

-- One row for each account that an event may name. It is too large to be broadcast.
-- case: accounts 500000
SELECT substr(md5(concat('account', id)), 1, 24) AS account_id,
  concat(substr(md5(concat('name', id)), 1, 6 + int(draw(id, 1) * 8)), '@example.com') AS email,
  array('US', 'GB', 'DE', 'FR', 'JP', 'BR', 'IN')[int(pow(draw(id, 2), 2) * 7)] AS country,
  date_add(DATE '2018-01-01', int(draw(id, 3) * 2900)) AS opened_on,
  round(pow(draw(id, 4), 3) * 20000, 2) AS lifetime_value
FROM ids;

-- Corrections of a tenth of the events. One in five is of an event that has not arrived.
-- case: corrections 200000
SELECT uuid_of(id * 10, if(draw(id, 1) < 0.8, 'event', 'late')) AS event_id,
  'refund' AS kind, round(draw(id, 2) * -100, 2) AS amount
FROM ids;
