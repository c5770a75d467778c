/** What rules and running nodes share. Internal. */
@NullMarked
package dev.faro.sql;

import org.jspecify.annotations.NullMarked;
