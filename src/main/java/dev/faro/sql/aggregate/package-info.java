/** Plans and runs Faro's columnar final aggregate. Internal. */
@NullMarked
package dev.faro.sql.aggregate;

import org.jspecify.annotations.NullMarked;
