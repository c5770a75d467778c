/**
 * Runtime filters, by which one side of a sort-merge join filters the other side's scan. Internal.
 */
@NullMarked
package dev.faro.sql.runtimefilter;

import org.jspecify.annotations.NullMarked;
