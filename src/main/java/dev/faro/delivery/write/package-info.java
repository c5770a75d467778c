/**
 * This internal package sends a map task's output to the backend as numbered frames, and commits
 * it.
 */
@NullMarked
package dev.faro.delivery.write;

import org.jspecify.annotations.NullMarked;
