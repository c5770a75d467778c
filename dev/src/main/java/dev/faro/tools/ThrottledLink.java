package dev.faro.tools;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Relays TCP connections as one full-duplex link of a given speed would carry them all. */
final class ThrottledLink implements AutoCloseable {
  private static final int CHUNK_BYTES = 64 << 10;

  private final Pacer inward;
  private final Pacer outward;
  private final List<ServerSocket> listeners = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** One direction's timetable. */
  static final class Pacer {
    /** How late a thread may wake without the link losing that time. */
    static final long SLACK_NANOS = 2_000_000;

    private final double nanosPerByte;
    private long freeAt = Long.MIN_VALUE;

    Pacer(int megabitsPerSecond) {
      nanosPerByte = 8_000.0 / megabitsPerSecond;
    }

    /** Books the link for some bytes, and returns when the last of them is through. */
    synchronized long book(int bytes, long now) {
      freeAt = Math.max(freeAt, now - SLACK_NANOS) + Math.round(bytes * nanosPerByte);
      return freeAt;
    }
  }

  ThrottledLink(int megabitsPerSecond) {
    inward = new Pacer(megabitsPerSecond);
    outward = new Pacer(megabitsPerSecond);
  }

  /** Returns the port that it listens on. */
  int relay(InetSocketAddress from, InetSocketAddress to) throws IOException {
    ServerSocket listener = new ServerSocket(from.getPort(), 0, from.getAddress());
    listeners.add(listener);
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            inBackground(() -> serve(client, to));
          }
        });
    return listener.getLocalPort();
  }

  /** Open connections last until one of their ends closes them. */
  @Override
  public void close() throws IOException {
    for (ServerSocket listener : listeners) {
      listener.close();
    }
    threads.shutdown();
  }

  private void serve(Socket client, InetSocketAddress to) throws IOException {
    try (client;
        Socket server = new Socket(to.getAddress(), to.getPort())) {
      inBackground(() -> copy(client, server, inward));
      copy(server, client, outward);
    }
  }

  private static void copy(Socket from, Socket to, Pacer pacer) throws IOException {
    to.setTcpNoDelay(true);
    InputStream in = from.getInputStream();
    OutputStream out = to.getOutputStream();
    byte[] chunk = new byte[CHUNK_BYTES];
    try {
      for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
        long due = pacer.book(length, System.nanoTime());
        for (long left = due - System.nanoTime(); left > 0; left = due - System.nanoTime()) {
          LockSupport.parkNanos(left);
        }
        out.write(chunk, 0, length);
      }
    } finally {
      to.shutdownOutput();
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private void inBackground(Work work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (IOException closed) {
            // Both ends see the broken connection for themselves.
          }
        });
  }
}
