/** Defines what Faro's operators have in common: they take tables and give tables. Internal. */
@NullMarked
package dev.faro.operator;

import org.jspecify.annotations.NullMarked;
