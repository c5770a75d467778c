/**
 * Implements Spark 4.3's pipelined shuffle, which streams records between stages that run at the
 * same time, as in Real-Time Mode, and stores nothing. Internal.
 */
@NullMarked
package dev.faro.pipelined;

import org.jspecify.annotations.NullMarked;
