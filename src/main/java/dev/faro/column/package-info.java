/** Holds Faro's columns, and converts them to and from Spark's rows and vectors. Internal. */
@NullMarked
package dev.faro.column;

import org.jspecify.annotations.NullMarked;
