package dev.precis.summary;

import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.apache.hc.client5.http.RouteInfo;
import org.apache.hc.client5.http.io.ManagedHttpClientConnection;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.HttpClientConnection;
import org.apache.hc.core5.http.io.HttpResponseInformationCallback;
import org.apache.hc.core5.http.protocol.HttpContext;

/**
 * Sends nothing on a kept connection that the server has closed meanwhile. The client's own check
 * waits a millisecond for that, and takes no notice of a server's parting words.
 */
final class KeptConnection extends HttpRequestExecutor {
  /** Whether an exchange is on a connection that has served one before. */
  static boolean isUsedBy(HttpClientContext context) {
    RouteInfo route = context.getHttpRoute();
    EndpointDetails connection = context.getEndpointDetails();
    return route != null
        && connection != null
        && connection.getResponseCount() > (route.isTunnelled() ? 1 : 0);
  }

  @Override
  public ClassicHttpResponse execute(
      ClassicHttpRequest request,
      HttpClientConnection connection,
      HttpResponseInformationCallback interim,
      HttpContext context)
      throws IOException, HttpException {
    HttpClientContext exchange = HttpClientContext.cast(context);
    exchange.setEndpointDetails(connection.getEndpointDetails());
    if (isUsedBy(exchange)
        && !isSilent(((ManagedHttpClientConnection) connection).getSocket().getChannel())) {
      throw new SocketException("the server has closed the connection");
    }
    return super.execute(request, connection, interim, context);
  }

  private static boolean isSilent(SocketChannel channel) throws IOException {
    channel.configureBlocking(false);
    int read = channel.read(ByteBuffer.allocate(1));
    channel.configureBlocking(true);
    return read == 0;
  }
}
