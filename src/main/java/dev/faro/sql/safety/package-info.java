/**
 * Analyses of a plan that tell a rule whether its change could alter an answer or raise an error.
 * Internal.
 */
@NullMarked
package dev.faro.sql.safety;

import org.jspecify.annotations.NullMarked;
