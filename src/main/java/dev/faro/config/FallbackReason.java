package dev.faro.config;

import java.io.Serializable;

/**
 * Tells the user why a shuffle does not go where the settings ask, and what to do about it.
 *
 * @param reason a short heading, under which the Faro tab groups shuffles with the same remedy
 * @param detail completes the sentence "It falls back because"
 */
public record FallbackReason(String reason, String detail, String remedy) implements Serializable {}
