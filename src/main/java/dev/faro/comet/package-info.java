/**
 * Apache DataFusion Comet on both sides of an exchange. Only {@link dev.faro.comet.Comet} is in
 * every jar, and it alone loads without Comet. Internal.
 */
@NullMarked
package dev.faro.comet;

import org.jspecify.annotations.NullMarked;
