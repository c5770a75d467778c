/** Adds up an application's events. Internal. */
@NullMarked
package dev.faro.report;

import org.jspecify.annotations.NullMarked;
