/** This internal package stores Faro's map output in Apache Celeborn, a remote shuffle service. */
@NullMarked
package dev.faro.backend.celeborn;

import org.jspecify.annotations.NullMarked;
