package dev.faro.config;

/** When small things are merged: the inputs of an exchange, or the objects of its maps. */
public enum MergeMode {
  AUTO,
  ALWAYS,
  NEVER
}
