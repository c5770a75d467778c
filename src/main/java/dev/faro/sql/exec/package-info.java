/** What Faro's plan nodes do when they run. Internal. */
@NullMarked
package dev.faro.sql.exec;

import org.jspecify.annotations.NullMarked;
