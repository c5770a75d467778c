/** What differs between the lines of Spark SQL. Internal. */
@NullMarked
package dev.faro.shim.sql;

import org.jspecify.annotations.NullMarked;
