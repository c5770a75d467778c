/** Keeps a scan's batches columnar through a simple projection or null filter. Internal. */
@NullMarked
package dev.faro.sql.select;

import org.jspecify.annotations.NullMarked;
