package dev.faro.ui;

import dev.faro.shim.FaroBuild;
import org.jspecify.annotations.Nullable;

/**
 * Formats the Faro build that ran an application for display. The build is null if the
 * application's log does not record it.
 */
final class BuildText {
  private BuildText() {}

  static String full(@Nullable FaroBuild build) {
    return build == null
        ? "Not known: releases before 0.2.0 did not log their build"
        : build.describe();
  }

  /** Returns a short form for a table's cell, with the commit hash abbreviated as Git does. */
  static String brief(@Nullable FaroBuild build) {
    return build == null
        ? "not known"
        : build.version()
            + " "
            + build.commit().replaceFirst("^(\\p{XDigit}{7})\\p{XDigit}+", "$1");
  }
}
