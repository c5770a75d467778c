package dev.faro.ui;

import dev.faro.report.Report;
import org.jspecify.annotations.Nullable;

/**
 * Builds links to pages of the Spark UI, below the base path that a proxy or a History Server adds.
 */
record Links(String base) {
  Html toQuery(Report.@Nullable Query query) {
    return query == null
        ? Html.of("<span class=\"faro-note\">No SQL query</span>")
        : Html.of(
            "<a href=\"%s/SQL/execution/?id=%s\">Query %s</a> %s",
            base, query.id(), query.id(), query.description());
  }

  Html toOrder(TableOrder order) {
    return Html.of("<a href=\"%s/faro/?order=%s\">%s</a>", base, order.label(), order.label());
  }

  Html toJson() {
    return Html.of("<a href=\"%s/faro/json/\">JSON</a>", base);
  }
}
