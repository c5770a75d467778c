/** Planning rules. They decide and explain, and start nothing. Internal. */
@NullMarked
package dev.faro.sql.rule;

import org.jspecify.annotations.NullMarked;
