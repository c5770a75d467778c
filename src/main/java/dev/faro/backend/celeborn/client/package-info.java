/**
 * This internal package holds the only code that calls Celeborn's client, which it does by
 * reflection.
 */
@NullMarked
package dev.faro.backend.celeborn.client;

import org.jspecify.annotations.NullMarked;
