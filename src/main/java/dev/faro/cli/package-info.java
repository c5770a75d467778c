/**
 * The doctor and the report. Their names, arguments, exit status and JSON are public, and their
 * wording is not.
 */
@NullMarked
package dev.faro.cli;

import org.jspecify.annotations.NullMarked;
