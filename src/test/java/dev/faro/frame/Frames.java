package dev.faro.frame;

import dev.faro.column.Table;
import dev.faro.config.Codec;
import dev.faro.config.Encoding;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Frames as byte arrays. */
public final class Frames {
  public static final List<FrameFormat> FORMATS =
      Stream.of(Encoding.values())
          .flatMap(
              encoding ->
                  Stream.of(Codec.values()).map(codec -> new FrameFormat(encoding, codec, 1)))
          .toList();

  private Frames() {}

  public static byte[] encode(FrameFormat format, Table table) {
    return encode(format, new FrameHeader(1, 2, 3, 0, true, table.rows()), table, 0);
  }

  public static byte[] encode(FrameFormat format, FrameHeader header, Table table, int from) {
    try (FrameWriter encoder = new FrameWriter(format)) {
      return bytes(encoder.encode(header, table, from));
    }
  }

  public static byte[] bytes(ByteBuffer frame) {
    byte[] bytes = new byte[frame.remaining()];
    frame.get(bytes);
    return bytes;
  }

  /** Appends every frame of the stream to the table, and returns their headers. */
  public static List<FrameHeader> decode(InputStream in, Table table) throws IOException {
    try (FrameReader decoder = new FrameReader()) {
      return decode(decoder, in, table);
    }
  }

  static List<FrameHeader> decode(FrameReader decoder, InputStream in, Table table)
      throws IOException {
    List<FrameHeader> headers = new ArrayList<>();
    for (FrameReader.Frame frame = decoder.next(in); frame != null; frame = decoder.next(in)) {
      headers.add(frame.header());
      decoder.decode(frame, table);
    }
    return headers;
  }

  static Envelope envelope(byte[] frame) throws CorruptFrameException {
    return Envelope.read(new ByteSource(frame, 0, frame.length), FrameFormat.MAX_SECTION_BYTES);
  }

  /** Both sections, as they are stored. */
  public static byte[] payload(byte[] frame) throws CorruptFrameException {
    int end = frame.length - Envelope.CHECKSUM_BYTES;
    return Arrays.copyOfRange(frame, end - (int) envelope(frame).payloadBytes(), end);
  }
}
