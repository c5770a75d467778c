package dev.faro.testing.celeborn;

/** Ways to spoil a stored partition file. */
public enum Damage {
  /** Flips one bit in the middle of the first batch's payload. */
  FLIP_PAYLOAD_BIT,
  /** Flips one bit of the first batch's attempt id, so that the client silently skips the batch. */
  FLIP_BATCH_HEADER_BIT,
  /** Gives the first batch a length that no array can have, which the client tries to allocate. */
  OVERSIZE_BATCH,
  /** Gives the first batch a map that does not exist. */
  UNKNOWN_MAP,
  /** Cuts the file to half its length. */
  TRUNCATE,
  /** Removes the file. */
  DELETE
}
