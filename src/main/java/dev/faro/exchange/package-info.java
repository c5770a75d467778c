/** What the tasks on both sides of a SQL exchange share. Internal. */
@NullMarked
package dev.faro.exchange;

import org.jspecify.annotations.NullMarked;
