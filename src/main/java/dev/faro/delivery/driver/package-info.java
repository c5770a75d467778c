/**
 * This internal package tracks remote shuffles on the driver: which stored copy of each is current,
 * which attempt of each map task is read, and whether the service is available.
 */
@NullMarked
package dev.faro.delivery.driver;

import org.jspecify.annotations.NullMarked;
