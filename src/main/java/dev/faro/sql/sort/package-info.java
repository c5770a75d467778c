/** Plans and runs Faro's columnar sort. Internal. */
@NullMarked
package dev.faro.sql.sort;

import org.jspecify.annotations.NullMarked;
