package dev.precis.summary;

import dev.precis.session.Result.Cause;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.net.URIAuthority;

/** One request on one connection, with one deadline for the whole and a bounded answer. */
final class Post {
  private static final int MOST_BYTES = 8 << 20;

  /** Each thread keeps a native buffer as large as its largest write. */
  private static final int SLICE = 1 << 15;

  /** A connection that was closed before a request reached it is reset within a round trip. */
  private static final Duration PROMPT_RESET = Duration.ofSeconds(1);

  private final HttpPost post;
  private final HttpClientContext context = HttpClientContext.create();
  private boolean undelivered;
  private boolean answered;

  private Post(HttpRequest head, byte[] body) {
    post = new HttpPost(head.uri());
    post.setAuthority(new URIAuthority(post.getAuthority().getHostName(), head.uri().getPort()));
    head.headers().map().forEach((name, all) -> all.forEach(value -> post.addHeader(name, value)));
    post.setEntity(new EntityTemplate(body.length, null, null, out -> write(body, out)));
  }

  /**
   * Sends a request, again only if a kept connection was closed before the server had read it.
   *
   * @param head the address and the headers, which its builder has checked
   */
  static Response send(HttpRequest head, byte[] body, Duration timeout)
      throws Failure, InterruptedException {
    long start = System.nanoTime();
    Duration spent = Duration.ZERO;
    while (true) {
      Post one = new Post(head, body);
      try {
        return Connections.exchange(one.post, one.context, timeout.minus(spent), one::read);
      } catch (TooLarge e) {
        throw new Failure(Cause.MODEL_ERROR, "the answer is larger than 8 MiB");
      } catch (IOException | IllegalStateException e) {
        // The client throws the second when a deadline falls between two of its steps.
        spent = Duration.ofNanos(System.nanoTime() - start);
        if (Thread.interrupted()) {
          throw new InterruptedException();
        } else if (spent.compareTo(timeout) >= 0) {
          throw new Failure(
              Cause.TIMEOUT, "no whole answer within the timeout of " + timeout.toMillis() + " ms");
        } else if (spent.compareTo(PROMPT_RESET) > 0 || !one.wasStale(e)) {
          throw new Failure(Cause.MODEL_ERROR, describe(e, head.uri()));
        }
      }
    }
  }

  private void write(byte[] body, OutputStream out) {
    try {
      for (int from = 0; from < body.length; from += SLICE) {
        out.write(body, from, Math.min(SLICE, body.length - from));
      }
      out.flush();
    } catch (IOException e) {
      // A server may hang up on a body that it refuses, and its answer is still to be read.
      undelivered = true;
    }
  }

  private Response read(ClassicHttpResponse answer) throws IOException {
    answered = true;
    if (context.getHttpRoute() == null) {
      throw new ConnectException("the answer is from a proxy that would open no tunnel");
    }
    HttpEntity entity = answer.getEntity();
    byte[] body = entity == null ? new byte[0] : entity.getContent().readNBytes(MOST_BYTES + 1);
    if (body.length > MOST_BYTES) {
      // Otherwise the client would read to the end, to keep the connection.
      post.cancel();
      throw new TooLarge();
    }
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Header header : answer.getHeaders()) {
      headers.computeIfAbsent(header.getName(), name -> new ArrayList<>()).add(header.getValue());
    }
    return Response.of(answer.getCode(), HttpHeaders.of(headers, (name, value) -> true), body);
  }

  /**
   * Closing with a request unread resets the connection; dropping one that was read only ends it.
   */
  private boolean wasStale(Exception e) {
    return KeptConnection.isUsedBy(context)
        && !answered
        && (undelivered || e instanceof SocketException);
  }

  private static String describe(Exception cause, URI uri) {
    String server = uri.getHost() + (uri.getPort() < 0 ? "" : ":" + uri.getPort());
    if (cause instanceof ConnectException
        || cause instanceof UnknownHostException
        || cause instanceof NoRouteToHostException) {
      return "cannot connect to " + server + "; check base_url and that the server is up";
    } else if (cause instanceof SSLException) {
      return "TLS with " + server + " failed; check base_url and the trust store";
    }
    return "the connection to " + server + " broke before the answer was whole";
  }

  private static final class TooLarge extends IOException {}
}
