/** Plans the projections that keep the rows of Faro's operators in columns. */
@NullMarked
package dev.faro.sql.project;

import org.jspecify.annotations.NullMarked;
