/**
 * This package holds Faro's entry points: the shuffle manager that users name in their settings,
 * and the session extension that it installs.
 */
@NullMarked
package dev.faro;

import org.jspecify.annotations.NullMarked;
