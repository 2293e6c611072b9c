package dev.precis.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.message.Json;
import dev.precis.testing.ScriptedModel;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * An OpenAI server that gives one summary after a set time, without parsing the request. It shares
 * its cores with what is being measured, where a real model would not, so it does as little as HTTP
 * allows.
 */
final class LightModel implements AutoCloseable {
  /** What each reply reports, so that a checkpoint's usage tells how many calls it took. */
  static final int TOKENS_A_REPLY = 100;

  private final ServerSocket listener =
      new ServerSocket(0, 4_096, InetAddress.getLoopbackAddress());
  private final AtomicInteger calls = new AtomicInteger();
  private final @Nullable Duration delay;
  private final byte[] response;

  /** With no delay, it never answers. */
  LightModel(@Nullable Duration delay) throws IOException {
    this.delay = delay;
    ObjectNode reply = Json.object();
    reply
        .putArray("choices")
        .addObject()
        .put("finish_reason", "stop")
        .putObject("message")
        .put("role", "assistant")
        .put("content", ScriptedModel.SUMMARY);
    reply.putObject("usage").put("completion_tokens", TOKENS_A_REPLY);
    Json body = Json.of(reply);
    response =
        ("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: "
                + body.size()
                + "\r\n\r\n"
                + body)
            .getBytes(UTF_8);
    inBackground(this::accept);
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  int calls() {
    return calls.get();
  }

  private Void accept() throws IOException {
    while (true) {
      Socket connection = listener.accept();
      inBackground(() -> serve(connection));
    }
  }

  private Void serve(Socket connection) throws IOException, InterruptedException {
    try (connection) {
      connection.setTcpNoDelay(true);
      InputStream in = new BufferedInputStream(connection.getInputStream(), 1 << 16);
      StringBuilder line = new StringBuilder();
      long length = 0;
      for (int next = in.read(); next >= 0; next = in.read()) {
        if (next != '\n') {
          line.append((char) next);
          continue;
        }
        String header = line.toString().strip().toLowerCase(Locale.ROOT);
        line.setLength(0);
        if (header.startsWith("content-length:")) {
          length = Long.parseLong(header.substring(header.indexOf(':') + 1).strip());
        } else if (header.isEmpty()) {
          in.skipNBytes(length);
          calls.incrementAndGet();
          if (delay != null) {
            TimeUnit.NANOSECONDS.sleep(delay.toNanos());
            connection.getOutputStream().write(response);
          }
        }
      }
    }
    return null;
  }

  /** A closed socket ends the work with an exception, which is how it is meant to end. */
  private static void inBackground(Callable<Void> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
