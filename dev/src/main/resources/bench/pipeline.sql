-- The steps of data pipelines, over the tables of pipeline-tables.sql. Each has one right answer.
-- "scan" has no exchange: it is the floor under the workloads that read every column.

-- case: scan
SELECT * FROM events;

-- The latest row of each key, where 5% of the rows are duplicates.
-- case: latest-few-duplicates
SELECT * FROM (
  SELECT *, row_number() OVER (PARTITION BY event_id ORDER BY occurred_at DESC) AS age FROM events)
WHERE age = 1;

-- The same, where 90% are.
-- case: latest-many-duplicates
SELECT * FROM (
  SELECT *, row_number() OVER (PARTITION BY user_id ORDER BY occurred_at DESC, event_id) AS age FROM events)
WHERE age = 1;

-- case: latest-50-columns
SELECT * FROM (
  SELECT *, row_number() OVER (PARTITION BY user_id ORDER BY occurred_at DESC, event_id) AS age FROM wide_events)
WHERE age = 1;

-- What dropDuplicates("event_id") plans.
-- case: drop-duplicates
SELECT event_id, first(user_id), first(session_id), first(account_id), first(occurred_at), first(kind), first(url),
  first(amount), first(latency_ms), first(device), first(properties), first(tags)
FROM events GROUP BY event_id;

-- A visit ends after 30 minutes without an event.
-- case: sessions
SELECT user_id, event_id, occurred_at, kind, url,
  sum(starts_visit) OVER (PARTITION BY user_id ORDER BY occurred_at, event_id) AS visit
FROM (
  SELECT *, if(lag(occurred_at) OVER (PARTITION BY user_id ORDER BY occurred_at, event_id)
    > occurred_at - INTERVAL 30 MINUTES, 0, 1) AS starts_visit
  FROM events);

-- case: distinct-counts
SELECT to_date(occurred_at), kind, count(DISTINCT user_id), count(DISTINCT session_id), count(DISTINCT account_id),
  count(*)
FROM events GROUP BY 1, 2;

-- case: collect
SELECT user_id, sort_array(collect_list(struct(occurred_at, url))), sort_array(collect_set(kind))
FROM events GROUP BY user_id;

-- case: max-by
SELECT session_id, max_by(url, occurred_at), min_by(kind, occurred_at), min(event_id), count(*)
FROM events GROUP BY session_id;

-- case: left-join
SET spark.sql.autoBroadcastJoinThreshold=-1;
SELECT * FROM events LEFT JOIN accounts USING (account_id);

-- case: upsert
SELECT event_id, user_id, session_id, account_id, occurred_at, coalesce(c.kind, e.kind), url,
  coalesce(c.amount, e.amount), latency_ms, device, properties, tags
FROM events e FULL JOIN corrections c USING (event_id);

-- The plan below a write that is clustered by user.
-- case: clustered
SELECT * FROM events DISTRIBUTE BY user_id SORT BY user_id, occurred_at;

-- case: clustered-50-columns
SELECT * FROM wide_events DISTRIBUTE BY user_id SORT BY user_id, occurred_at;

-- Every URL starts with the same 33 characters.
-- case: order-by-text
SELECT url, event_id, user_id, occurred_at, amount FROM events ORDER BY url;

-- case: repartition
SELECT /*+ REPARTITION(64) */ * FROM events;
