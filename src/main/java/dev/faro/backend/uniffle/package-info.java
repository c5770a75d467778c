/**
 * Implements the {@code uniffle} backend, which stores map output in Apache Uniffle through
 * Uniffle's own client. Internal.
 */
@NullMarked
package dev.faro.backend.uniffle;

import org.jspecify.annotations.NullMarked;
