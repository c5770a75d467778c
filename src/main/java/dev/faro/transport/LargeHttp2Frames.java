package dev.faro.transport;

import dev.faro.shaded.netty.channel.AdaptiveRecvByteBufAllocator;
import dev.faro.shaded.netty.channel.ChannelHandlerContext;
import dev.faro.shaded.netty.channel.ChannelInboundHandlerAdapter;
import dev.faro.shaded.netty.channel.socket.nio.NioSocketChannel;
import dev.faro.shaded.netty.handler.codec.http2.Http2ConnectionHandler;
import dev.faro.shaded.netty.handler.codec.http2.Http2Settings;

/**
 * A Netty handler that tells an Arrow Flight server that it may send a whole chunk as one HTTP/2
 * frame. The default limit is 16 KiB, gRPC has no setting for it, and Netty's cost for each frame
 * is high.
 */
final class LargeHttp2Frames extends ChannelInboundHandlerAdapter {
  private static final int FRAME_BYTES = 2 * ResponseBody.CHUNK_BYTES;
  private static final int MIN_READ_BYTES = 2 << 10;

  private LargeHttp2Frames() {}

  static NioSocketChannel newChannel() {
    NioSocketChannel channel = new NioSocketChannel();
    channel
        .config()
        .setRecvByteBufAllocator(
            new AdaptiveRecvByteBufAllocator(MIN_READ_BYTES, MIN_READ_BYTES, FRAME_BYTES));
    channel.pipeline().addFirst(new LargeHttp2Frames());
    return channel;
  }

  /**
   * Sends the setting when the server's first bytes arrive. By then, gRPC has added its handler and
   * sent its own settings.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A connection that cannot write fails its calls.
  public void channelReadComplete(ChannelHandlerContext context) {
    ChannelHandlerContext http2 = context.pipeline().context(Http2ConnectionHandler.class);
    if (http2 != null) {
      ((Http2ConnectionHandler) http2.handler())
          .encoder()
          .writeSettings(http2, new Http2Settings().maxFrameSize(FRAME_BYTES), http2.newPromise());
      context.pipeline().remove(this);
    }
    context.fireChannelReadComplete();
  }
}
