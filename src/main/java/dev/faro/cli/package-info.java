/**
 * This package holds two command-line tools: {@code Doctor} checks an installation, and {@code
 * Report} summarizes event logs. Their names, arguments, exit status and JSON are public, and their
 * wording is not.
 */
@NullMarked
package dev.faro.cli;

import org.jspecify.annotations.NullMarked;
