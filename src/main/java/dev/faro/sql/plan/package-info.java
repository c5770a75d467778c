/** Tools that every planning rule uses to walk a plan, change it and explain itself. Internal. */
@NullMarked
package dev.faro.sql.plan;

import org.jspecify.annotations.NullMarked;
