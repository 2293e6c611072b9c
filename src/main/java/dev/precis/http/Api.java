package dev.precis.http;

import dev.precis.message.BadInputException;
import dev.precis.message.Json;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The HTTP server. It listens before the service starts, because the service must tell the other
 * instances its address; until it is given a {@link Backend} it answers 503.
 */
public final class Api implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Api.class);

  /** The most API calls under way at once. Most of them are waiting, each on a thread. */
  static final int MOST_CALLS = 1_000;

  private final HttpSettings settings;
  private final InetAddress address;
  private final Javalin server;
  private final Semaphore calls = new Semaphore(MOST_CALLS);
  private final Room room = Room.ofHeap();
  private volatile @Nullable Routes routes;

  private Api(HttpSettings settings, InetAddress address) {
    this.settings = settings;
    this.address = address;
    this.server = Javalin.create(this::configure);
  }

  /**
   * Starts listening.
   *
   * @throws BadInputException if the address is taken, or is not loopback and there is no token
   */
  public static Api listen(HttpSettings settings) {
    InetAddress address;
    try {
      address = InetAddress.getByName(settings.host());
    } catch (UnknownHostException e) {
      throw new BadInputException(
          "http.host " + BadInputException.quote(settings.host()) + " is not known", e);
    }
    if (!address.isLoopbackAddress() && settings.token() == null) {
      throw new BadInputException(
          "http.host "
              + settings.host()
              + " is open to other machines; put a token in PRECIS_TOKEN, or in the variable that http.token_env names");
    }
    Api api = new Api(settings, address);
    try {
      api.server.start(address.getHostAddress(), settings.port());
    } catch (RuntimeException e) {
      throw new BadInputException(
          "cannot listen for HTTP on " + settings + "; is it in use? Choose another http.port", e);
    }
    return api;
  }

  /** The host and port at which callers and other instances reach this one. */
  public String address() {
    String host = settings.host();
    try {
      host = address.isAnyLocalAddress() ? InetAddress.getLocalHost().getHostAddress() : host;
    } catch (UnknownHostException e) {
      log.warn(
          "This machine's name does not resolve; set kafka.application.server to its host:port for other instances to reach it");
      host = InetAddress.getLoopbackAddress().getHostAddress();
    }
    return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
        + ":"
        + server.port();
  }

  public void serve(Backend backend) {
    routes = new Routes(backend, settings.token());
  }

  /** Lets the calls under way finish for a moment, and refuses new ones with 503. */
  @Override
  public void close() {
    Routes served = routes;
    routes = null;
    try {
      if (!calls.tryAcquire(MOST_CALLS, 2, TimeUnit.SECONDS)) {
        log.info("Stopping with HTTP calls still waiting");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    server.stop();
    if (served != null) {
      served.close();
    }
  }

  private void configure(JavalinConfig config) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.prefer405over404 = true;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    QueuedThreadPool threads = new QueuedThreadPool(MOST_CALLS + 32, 8);
    threads.setName("precis-http");
    threads.setStopTimeout(500);
    config.jetty.threadPool = threads;
    // Room for the longest session id, with every byte of it escaped.
    config.jetty.modifyHttpConfiguration(
        http -> {
          http.setRequestHeaderSize(32 * 1_024);
          http.setMaxResponseHeaderSize(64 * 1_024);
        });

    Guard guard = new Guard(address.isLoopbackAddress(), settings.token());
    config.routes.before(
        http -> {
          http.header("X-Content-Type-Options", "nosniff").header("Cache-Control", "no-store");
          guard.check(http);
        });
    for (Routes.Route route : Routes.TABLE) {
      add(config, route.method(), route.path(), http -> admit(route, http));
    }
    add(config, HandlerType.GET, "/health/live", this::live);
    add(config, HandlerType.GET, "/openapi.json", http -> Call.answer(http, OpenApi.DOCUMENT));
    Console.mount(config);
    Problems.mount(config);
  }

  /** Left to itself, Javalin answers HEAD with 200 whatever GET would say. */
  private static void add(JavalinConfig config, HandlerType method, String path, Handler handler) {
    config.routes.addHttpHandler(method, path, handler);
    if (method.equals(HandlerType.GET)) {
      config.routes.head(path, handler);
    }
  }

  private void admit(Routes.Route route, Context http) throws InterruptedException, IOException {
    Routes served = routes;
    if (served == null) {
      throw Problem.notNow("not_ready", "the service is starting or stopping");
    }
    if (!calls.tryAcquire()) {
      throw Problem.notNow("busy", MOST_CALLS + " calls are already under way");
    }
    try (Room.Claim claim = room.claim()) {
      Call call = new Call(http, claim);
      call.checkQuery();
      served.serve(route, call);
      InputStream unsent = http.resultInputStream();
      if (claim.holdsAnswer() && unsent != null) {
        sendNow(unsent, http);
      }
    } finally {
      calls.release();
    }
  }

  /** Javalin would send it after its room is given back, and slow readers would pile up. */
  private static void sendNow(InputStream answer, Context http) {
    try {
      http.res().setContentLength(answer.available());
      answer.transferTo(http.outputStream());
    } catch (IOException gone) {
      log.debug("A caller left before its answer", gone);
    }
  }

  private void live(Context http) {
    Routes served = routes;
    if (served != null) {
      served.live();
    }
    Call.answer(http, Json.of(Json.object().put("status", "live")));
  }
}
