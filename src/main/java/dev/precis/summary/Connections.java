package dev.precis.summary;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ProxySelector;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.HttpClientResponseHandler;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.pool.PoolReusePolicy;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/**
 * The connections that all models share, under the JVM's trust store and proxy settings. A call
 * blocks its own thread, which costs a fraction of what the JDK client's hand-offs do.
 */
final class Connections {
  /** Below the idle time after which common servers close, so that none does so under a request. */
  private static final TimeValue MOST_IDLE = TimeValue.ofSeconds(1);

  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, Connections::daemon);
  private static final ExecutorService LOOKUPS = Executors.newCachedThreadPool(Connections::daemon);

  /** The client asks for an address on its caller's thread, and passes nothing through. */
  private static final ThreadLocal<ScheduledFuture<?>> DEADLINE = new ThreadLocal<>();

  private static final CloseableHttpClient CLIENT = client();

  private Connections() {}

  /**
   * Sends the request once and reads the answer, unless the time-out or an interrupt comes first.
   */
  static <T> T exchange(
      HttpPost post,
      HttpClientContext context,
      Duration timeout,
      HttpClientResponseHandler<T> reader)
      throws IOException {
    ScheduledFuture<?> deadline = TIMER.schedule(post::cancel, timeout.toNanos(), NANOSECONDS);
    DEADLINE.set(deadline);
    try {
      return CLIENT.execute(post, context, reader);
    } finally {
      DEADLINE.remove();
      deadline.cancel(false);
    }
  }

  private static CloseableHttpClient client() {
    PoolingHttpClientConnectionManager pool = pool();
    TIMER.setRemoveOnCancelPolicy(true);
    var unused = TIMER.scheduleWithFixedDelay(pool::closeExpired, 1, 1, SECONDS);
    return HttpClients.custom()
        .setConnectionManager(pool)
        .setRequestExecutor(new KeptConnection())
        .setKeepAliveStrategy((response, context) -> MOST_IDLE)
        .setProxySelector(ProxySelector.getDefault())
        .setDefaultRequestConfig(RequestConfig.custom().setAuthenticationEnabled(false).build())
        // A redirect would carry the key.
        .disableRedirectHandling()
        .disableAutomaticRetries()
        .disableAuthCaching()
        .disableConnectionState()
        .disableContentCompression()
        .disableCookieManagement()
        .build();
  }

  /** It has no limit or time-out of its own, since each call holds a permit and has a deadline. */
  private static PoolingHttpClientConnectionManager pool() {
    TlsSocketStrategy tls = DefaultClientTlsStrategy.createSystemDefault();
    Http1Config sizes = Http1Config.custom().setBufferSize(4_096).setMaxLineLength(65_536).build();
    PoolingHttpClientConnectionManager pool =
        new PoolingHttpClientConnectionManager(
            new DefaultHttpClientConnectionOperator(
                // A channel's socket heeds an interrupt, and a plain one does not.
                socks -> SocketChannel.open().socket(),
                null,
                new Lookup(),
                scheme -> scheme.equalsIgnoreCase("https") ? tls : null),
            PoolConcurrencyPolicy.STRICT,
            PoolReusePolicy.LIFO,
            null,
            ManagedHttpClientConnectionFactory.builder().http1Config(sizes).build());
    pool.setMaxTotal(Integer.MAX_VALUE);
    pool.setDefaultMaxPerRoute(Integer.MAX_VALUE);
    pool.setDefaultSocketConfig(SocketConfig.custom().setSoTimeout(Timeout.DISABLED).build());
    pool.setDefaultConnectionConfig(
        ConnectionConfig.custom().setConnectTimeout(Timeout.DISABLED).build());
    return pool;
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "precis-model-connections");
    thread.setDaemon(true);
    return thread;
  }

  /** Looks a name up on another thread, since nothing can end the system's wait for an answer. */
  private static final class Lookup extends SystemDefaultDnsResolver {
    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
      try {
        return LOOKUPS
            .submit(() -> super.resolve(host))
            .get(DEADLINE.get().getDelay(NANOSECONDS), NANOSECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new UnknownHostException(host);
      } catch (ExecutionException | TimeoutException e) {
        throw new UnknownHostException(host);
      }
    }
  }
}
