package dev.faro.config;

import java.io.Serializable;

/**
 * Why a shuffle does not go where the settings ask, and what to do about it.
 *
 * @param reason a heading for all that share the remedy
 * @param detail completes the sentence "It falls back because"
 */
public record FallbackReason(String reason, String detail, String remedy) implements Serializable {}
