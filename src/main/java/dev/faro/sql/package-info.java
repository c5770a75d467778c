/** Lists the planning rules in their order. Each package below this one is a feature. Internal. */
@NullMarked
package dev.faro.sql;

import org.jspecify.annotations.NullMarked;
