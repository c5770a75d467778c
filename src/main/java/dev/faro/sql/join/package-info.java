/** Plans Faro's sort-merge join in the place of Spark's. */
@NullMarked
package dev.faro.sql.join;

import org.jspecify.annotations.NullMarked;
