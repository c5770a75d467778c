-- The tables of adverse.sql. Each takes as many ids as the number after its name, times the scale.

-- case: random_values 3000000
SELECT xxhash64(id) AS id, xxhash64(id, 1) AS a, xxhash64(id, 2) AS b,
  xxhash64(id, 3) / 3D AS c, xxhash64(id, 4) / 3D AS d, unhex(md5(string(id))) AS digest
FROM ids;

-- Ciphertext, as a stand-in for images and other compressed content.
-- case: random_blobs 400000
SELECT id, aes_encrypt(repeat('x', 1000), md5(string(id)), 'CBC') AS blob FROM ids;

-- case: log_lines 400000
SELECT id, concat(
  '{"request":"', md5(string(id)), '","user":', pmod(xxhash64(id), 100000), ',"trace":"',
  array_join(transform(sequence(1, 16), frame ->
    concat('at com.example.orders.Step', frame, '.run(Step', frame, '.java:',
      frame * 17 + pmod(xxhash64(id, frame), 2), ')')), ' '), '"}') AS line
FROM ids;

-- case: repeated_keys 3000000
SELECT concat('tenants/', base64(unhex(sha2(string(pmod(xxhash64(id), 50000)), 512)))) AS key,
  pmod(xxhash64(id, 1), 100) AS quantity
FROM ids;
