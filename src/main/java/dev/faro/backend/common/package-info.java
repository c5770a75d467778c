/**
 * Holds the classes that several shuffle backends share: local files of map output, and buffers and
 * threads for the clients of remote shuffle services. Internal.
 */
@NullMarked
package dev.faro.backend.common;

import org.jspecify.annotations.NullMarked;
