/** Lets rows bypass a partial aggregate that does not reduce them. Internal. */
@NullMarked
package dev.faro.sql.partialaggregate;

import org.jspecify.annotations.NullMarked;
