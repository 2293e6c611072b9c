package dev.precis.archive;

import static dev.precis.archive.StoreContract.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * SeaweedFS has conditional writes, so a server of one file stands in for a store that has none.
 */
class PlainS3Test {
  private volatile byte[] file = bytes("old");

  @ParameterizedTest
  @ValueSource(ints = {412, 501})
  void aStoreThatRefusesEveryConditionIsStillWritten(int refusal) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", exchange -> answer(exchange, refusal));
    server.start();
    String endpoint = "http://127.0.0.1:" + server.getAddress().getPort();
    ArchiveLocation.S3 s3 =
        new ArchiveLocation.S3(endpoint, "us-east-1", true, "key", "secret", null, null);
    try (ObjectStore store = ObjectStore.at(new ArchiveLocation("s3://archives", s3))) {
      store.putUnless("s/x", bytes("new"), present -> false);
      store.putUnless("s/x", bytes("late"), present -> true);

      assertThat(file).isEqualTo(bytes("new"));
    } finally {
      server.stop(0);
    }
  }

  private void answer(HttpExchange exchange, int refusal) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      if (exchange.getRequestMethod().equals("GET")) {
        exchange.getResponseHeaders().set("ETag", "\"" + Arrays.hashCode(file) + "\"");
        exchange.sendResponseHeaders(200, file.length);
        exchange.getResponseBody().write(file);
      } else if (exchange.getRequestHeaders().containsKey("If-Match")) {
        exchange.sendResponseHeaders(refusal, -1);
      } else {
        file = body;
        exchange.sendResponseHeaders(200, -1);
      }
    }
  }
}
