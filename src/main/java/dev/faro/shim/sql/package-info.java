/** Hides the differences between versions of Spark SQL from the rest of Faro. Internal. */
@NullMarked
package dev.faro.shim.sql;

import org.jspecify.annotations.NullMarked;
