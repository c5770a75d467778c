/**
 * Lets Apache DataFusion Comet's native operators write to and read from Faro's exchanges. Only
 * {@link dev.faro.comet.Comet} is in every jar, and only that class loads without Comet. Internal.
 */
@NullMarked
package dev.faro.comet;

import org.jspecify.annotations.NullMarked;
