package dev.precis.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.langchain4j.http.client.HttpClient;
import dev.langchain4j.http.client.HttpClientBuilder;
import dev.langchain4j.http.client.HttpRequest;
import dev.langchain4j.http.client.SuccessfulHttpResponse;
import dev.langchain4j.http.client.sse.ServerSentEventListener;
import dev.langchain4j.http.client.sse.ServerSentEventParser;
import dev.precis.session.Result.Cause;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends what LangChain4j writes, and keeps the response that the library would throw away. */
final class Transport implements HttpClient {
  /** Stands in for a key that the library insists on. It is never sent. */
  static final String NO_KEY = "precis-has-no-key";

  /**
   * Stands in for the user message until the request is bytes. The library would escape it into a
   * String of the whole request, which must then be read again to be encoded.
   */
  static final String MATERIAL = UUID.randomUUID().toString();

  /** The library calls {@link #execute} on its caller's thread, and passes nothing through. */
  private static final ThreadLocal<Seen> SEEN = new ThreadLocal<>();

  /** A response, and the text that the library read in it; empty if it read none. */
  record Exchange(Response response, String text) {}

  private static final class Seen {
    @Nullable Response response;
    @Nullable Failure failure;
    Supplier<String> material = () -> "";
  }

  private final Duration timeout;

  Transport(Duration timeout) {
    this.timeout = timeout;
  }

  /** Runs a library call that sends one request, with this text in place of {@link #MATERIAL}. */
  Exchange watch(Supplier<String> material, Supplier<String> call)
      throws Failure, InterruptedException {
    Seen seen = new Seen();
    seen.material = material;
    SEEN.set(seen);
    String text = "";
    try {
      text = call.get();
    } catch (RuntimeException e) {
      // The library throws on errors, refusals and replies with no text. The response says more.
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    } finally {
      SEEN.remove();
    }
    if (seen.response != null) {
      return new Exchange(seen.response, text);
    }
    throw seen.failure != null
        ? seen.failure
        : new Failure(
            Cause.MISCONFIGURED, "no request can be made; check base_url, model and the API key");
  }

  @Override
  public SuccessfulHttpResponse execute(HttpRequest request) {
    try {
      Response response = send(request);
      SEEN.get().response = response;
      if (!response.isError()) {
        return SuccessfulHttpResponse.builder()
            .statusCode(response.status())
            .headers(response.headers().map())
            .body(response.body())
            .build();
      }
    } catch (Failure failure) {
      SEEN.get().failure = failure;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new IllegalStateException("the call failed");
  }

  @Override
  public void execute(
      HttpRequest request, ServerSentEventParser parser, ServerSentEventListener listener) {
    throw new UnsupportedOperationException("summaries are not streamed");
  }

  private Response send(HttpRequest request) throws Failure, InterruptedException {
    var head = java.net.http.HttpRequest.newBuilder(URI.create(request.url()));
    request
        .headers()
        .forEach(
            (name, values) ->
                values.stream()
                    .filter(value -> !value.endsWith(NO_KEY))
                    .forEach(value -> head.header(name, value)));
    return Post.send(head.build(), filledIn(request.body(), SEEN.get().material.get()), timeout);
  }

  private static byte[] filledIn(String body, String material) {
    int at = body.indexOf(MATERIAL);
    byte[] before = body.substring(0, at).getBytes(UTF_8);
    byte[] text = JsonStringEncoder.getInstance().quoteAsUTF8(material);
    byte[] after = body.substring(at + MATERIAL.length()).getBytes(UTF_8);
    ByteBuffer whole = ByteBuffer.allocate(before.length + text.length + after.length);
    return whole.put(before).put(text).put(after).array();
  }

  /** Hands the transport to the library, whose own time-outs have no say. */
  record Builder(Transport transport) implements HttpClientBuilder {
    @Override
    public Duration connectTimeout() {
      return transport.timeout;
    }

    @Override
    public HttpClientBuilder connectTimeout(Duration ignored) {
      return this;
    }

    @Override
    public Duration readTimeout() {
      return transport.timeout;
    }

    @Override
    public HttpClientBuilder readTimeout(Duration ignored) {
      return this;
    }

    @Override
    public HttpClient build() {
      return transport;
    }
  }
}
