package dev.precis.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.precis.message.Json;
import dev.precis.testing.ScriptedModel;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ServerSocketFactory;

/** An OpenAI server whose every connection is handled by a test, down to when it is closed. */
final class SocketModel implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

  /** What the server does with a connection before closing it. */
  interface Conduct {
    void on(SocketModel server, Socket connection) throws IOException, InterruptedException;
  }

  final AtomicInteger requests = new AtomicInteger();
  final AtomicInteger closed = new AtomicInteger();
  final List<Socket> connections = new CopyOnWriteArrayList<>();

  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  SocketModel(Conduct conduct) throws IOException {
    this(ServerSocketFactory.getDefault(), conduct);
  }

  SocketModel(ServerSocketFactory sockets, Conduct conduct) throws IOException {
    listener = sockets.createServerSocket(0, 64, InetAddress.getLoopbackAddress());
    var unused =
        threads.submit(
            () -> {
              while (true) {
                serve(listener.accept(), conduct);
              }
            });
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Reads a request's line and headers. */
  static String head(Socket connection) throws IOException {
    InputStream in = connection.getInputStream();
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) in.readNBytes(1)[0]);
    }
    return head.toString();
  }

  static void write(Socket connection, int status, String body) throws IOException {
    String answer = "HTTP/1.1 %d -\r\nContent-Length: %d\r\n\r\n%s";
    connection
        .getOutputStream()
        .write(answer.formatted(status, body.length(), body).getBytes(UTF_8));
  }

  /** Reads a whole request. */
  void read(Socket connection) throws IOException {
    Matcher length = LENGTH.matcher(head(connection));
    connection.getInputStream().skipNBytes(length.find() ? Long.parseLong(length.group(1)) : 0);
    requests.incrementAndGet();
  }

  /** Reads a whole request, and gives a summary. */
  void answer(Socket connection) throws IOException {
    read(connection);
    String reply = "{\"choices\":[{\"message\":{\"role\":\"assistant\",\"content\":%s}}]}";
    write(connection, 200, reply.formatted(Json.of(ScriptedModel.SUMMARY)));
  }

  private void serve(Socket connection, Conduct conduct) {
    connections.add(connection);
    var unused =
        threads.submit(
            () -> {
              try (connection) {
                conduct.on(this, connection);
              }
              return closed.incrementAndGet();
            });
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    for (Socket connection : connections) {
      connection.close();
    }
  }
}
