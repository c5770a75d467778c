/** What the driver decides for a service: generations, winners and outages. Internal. */
@NullMarked
package dev.faro.delivery.driver;

import org.jspecify.annotations.NullMarked;
