-- Upserts of the corrections into a table of the events; see pipeline-tables.sql.
-- The last statement is timed. Those before it make the table afresh for each run.
-- Both formats rewrite the files that have a match, and allow duplicate keys in the target.

-- case: delta-merge write delta
CREATE TABLE target USING delta AS SELECT * FROM events;
MERGE INTO target t USING corrections c ON t.event_id = c.event_id
WHEN MATCHED THEN UPDATE SET kind = c.kind, amount = c.amount
WHEN NOT MATCHED THEN INSERT (event_id, kind, amount) VALUES (c.event_id, c.kind, c.amount);

-- case: iceberg-merge write iceberg
SET spark.sql.catalog.iceberg.warehouse=${spark.sql.warehouse.dir}/iceberg;
CREATE TABLE iceberg.db.target USING iceberg AS SELECT * FROM events;
MERGE INTO iceberg.db.target t USING corrections c ON t.event_id = c.event_id
WHEN MATCHED THEN UPDATE SET kind = c.kind, amount = c.amount
WHEN NOT MATCHED THEN INSERT (event_id, kind, amount) VALUES (c.event_id, c.kind, c.amount);
