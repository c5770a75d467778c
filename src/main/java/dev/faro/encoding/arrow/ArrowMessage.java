package dev.faro.encoding.arrow;

import static dev.faro.frame.CorruptFrameException.require;

import dev.faro.frame.ByteSink;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import dev.faro.shaded.arrow.flatbuf.Buffer;
import dev.faro.shaded.arrow.flatbuf.FieldNode;
import dev.faro.shaded.arrow.flatbuf.Message;
import dev.faro.shaded.arrow.flatbuf.MessageHeader;
import dev.faro.shaded.arrow.flatbuf.MetadataVersion;
import dev.faro.shaded.arrow.flatbuf.RecordBatch;
import dev.faro.shaded.flatbuffers.FlatBufferBuilder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads and writes the metadata of an Arrow IPC record batch message, which precedes the message's
 * body.
 */
record ArrowMessage(long rows, List<Node> nodes, List<Span> buffers, long bodyBytes) {
  static final int CONTINUATION = -1;
  private static final int STRUCT_BYTES = 16;

  /** The row count and the null count of one column. Columns are listed in depth-first order. */
  record Node(long rows, long nulls) {}

  /** The position of one buffer within the message's body. */
  record Span(long offset, long length) {}

  void write(ByteSink out) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    // Flatbuffers are built back to front.
    RecordBatch.startNodesVector(builder, nodes.size());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      FieldNode.createFieldNode(builder, nodes.get(i).rows, nodes.get(i).nulls);
    }
    int nodeVector = builder.endVector();
    RecordBatch.startBuffersVector(builder, buffers.size());
    for (int i = buffers.size() - 1; i >= 0; i--) {
      Buffer.createBuffer(builder, buffers.get(i).offset, buffers.get(i).length);
    }
    int bufferVector = builder.endVector();
    RecordBatch.startRecordBatch(builder);
    RecordBatch.addLength(builder, rows);
    RecordBatch.addNodes(builder, nodeVector);
    RecordBatch.addBuffers(builder, bufferVector);
    int batch = RecordBatch.endRecordBatch(builder);
    builder.finish(
        Message.createMessage(
            builder, MetadataVersion.V5, MessageHeader.RecordBatch, batch, bodyBytes, 0));

    writeMetadata(builder.sizedByteArray(), out);
  }

  static void writeMetadata(byte[] metadata, ByteSink out) {
    int padding = -metadata.length & 7;
    out.putInt(CONTINUATION);
    out.putInt(metadata.length + padding);
    out.put(metadata, 0, metadata.length);
    out.extendWithZeros(padding);
  }

  static ArrowMessage read(ByteSource in) throws CorruptFrameException {
    require(in.getInt() == CONTINUATION, "the payload is not an Arrow IPC message");
    int length = in.getInt();
    ByteBuffer metadata = ByteBuffer.wrap(in.bytes(), in.take(length), length).slice();
    try {
      return parse(metadata);
    } catch (IndexOutOfBoundsException e) {
      // Flatbuffers for Java has no verifier; the buffer's own bounds check stands in for one.
      throw new CorruptFrameException("the Arrow metadata points outside itself", e);
    }
  }

  private static ArrowMessage parse(ByteBuffer metadata) throws CorruptFrameException {
    Message message = Message.getRootAsMessage(metadata);
    RecordBatch batch = new RecordBatch();
    require(
        message.headerType() == MessageHeader.RecordBatch && message.header(batch) != null,
        "the Arrow message is not a record batch");
    require(batch.compression() == null, "the Arrow record batch has compressed buffers");
    int maxEntries = metadata.capacity() / STRUCT_BYTES;
    require(
        batch.nodesLength() <= maxEntries && batch.buffersLength() <= maxEntries,
        "the Arrow metadata lists more than it holds");
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < batch.nodesLength(); i++) {
      FieldNode node = batch.nodes(i);
      nodes.add(new Node(node.length(), node.nullCount()));
    }
    List<Span> buffers = new ArrayList<>();
    for (int i = 0; i < batch.buffersLength(); i++) {
      Buffer buffer = batch.buffers(i);
      buffers.add(new Span(buffer.offset(), buffer.length()));
    }
    return new ArrowMessage(batch.length(), nodes, buffers, message.bodyLength());
  }
}
