/** Holds the hash table in which operators look rows up by their keys. Internal. */
@NullMarked
package dev.faro.operator.hash;

import org.jspecify.annotations.NullMarked;
