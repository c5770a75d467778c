package dev.faro.frame;

import dev.faro.column.Table;
import dev.faro.config.Codec;
import dev.faro.config.Encoding;
import dev.faro.encoding.TableDecoder;
import dev.faro.encoding.TableEncoder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Tables as frames, in byte arrays. */
public final class Frames {
  public record Format(Encoding encoding, Codec codec) {
    public FrameWriter newWriter() {
      return new FrameWriter(new Compression(codec, 1), null);
    }
  }

  public static final List<Format> FORMATS =
      Stream.of(Encoding.values())
          .flatMap(encoding -> Stream.of(Codec.values()).map(codec -> new Format(encoding, codec)))
          .toList();

  private Frames() {}

  public static byte[] encode(Format format, Table table) {
    return encode(format, new FrameHeader(1, 2, 3, 0, true, table.rows()), table, 0);
  }

  public static byte[] encode(Format format, FrameHeader header, Table table, int from) {
    try (FrameWriter writer = format.newWriter()) {
      return bytes(
          writer.write(
              header, new TableEncoder(format.encoding()).encode(table, from, header.rows())));
    }
  }

  public static byte[] bytes(ByteBuffer frame) {
    byte[] bytes = new byte[frame.remaining()];
    frame.get(bytes);
    return bytes;
  }

  /** Appends every frame of the stream to the table, and returns their headers. */
  public static List<FrameHeader> decode(InputStream in, Table table) throws IOException {
    return decode(in, table, Payload.MAX_BYTES);
  }

  static List<FrameHeader> decode(InputStream in, Table table, int limit) throws IOException {
    List<FrameHeader> headers = new ArrayList<>();
    TableDecoder decoder = new TableDecoder(limit);
    try (FrameReader reader = new FrameReader(limit, null)) {
      for (Frame frame = reader.next(in); frame != null; frame = reader.next(in)) {
        headers.add(frame.header());
        decoder.decode(frame, table);
      }
    }
    return headers;
  }

  static Envelope envelope(byte[] frame) throws CorruptFrameException {
    return Envelope.read(new ByteSource(frame, 0, frame.length), Payload.MAX_BYTES);
  }

  /** Both sections, as they are stored. */
  public static byte[] payload(byte[] frame) throws CorruptFrameException {
    int end = frame.length - Envelope.CHECKSUM_BYTES;
    return Arrays.copyOfRange(frame, end - (int) envelope(frame).payloadBytes(), end);
  }
}
