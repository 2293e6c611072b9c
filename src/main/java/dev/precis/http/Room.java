package dev.precis.http;

import dev.precis.session.Tally;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The memory that large bodies and answers share, counted in their bytes. */
final class Room {
  /** An answer up to this size needs no room. */
  static final int FREE_ANSWER_BYTES = 64 << 10;

  /** A context up to this size needs none either, so that an agent's usual read never waits. */
  private static final int FREE_CONTEXT_BYTES = 1 << 20;

  /** What a message of a context takes in memory beside its bytes. */
  private static final int BYTES_PER_MESSAGE = 256;

  /** What a byte takes on the heap while it is parsed, checked and written. */
  private static final int HEAP_PER_BYTE = 6;

  private static final Duration SHORT_WAIT = Duration.ofSeconds(2);

  /** However large an answer is, it leaves the rest of the room to appends. */
  private final int mostForAnswer;

  private final Semaphore free;

  /** Pages may wait on a slow archive, and must leave room for appends meanwhile. */
  private final Semaphore freeForPages;

  /**
   * Apart from the rest, so that a slow archive holds up no context, and a slow reader no append.
   */
  private final Semaphore freeForContexts;

  Room(int size) {
    this.mostForAnswer = size / 4 * 3;
    this.free = new Semaphore(size);
    this.freeForPages = new Semaphore(mostForAnswer);
    this.freeForContexts = new Semaphore(mostForAnswer, true);
  }

  /** Room for as many bytes as take a quarter of the heap, and at least for the largest body. */
  static Room ofHeap() {
    long share = Runtime.getRuntime().maxMemory() / 4 / HEAP_PER_BYTE;
    return new Room((int) Math.min(1 << 30, Math.max(Body.MOST_BYTES, share)));
  }

  Claim claim() {
    return new Claim();
  }

  private static int take(Semaphore from, int bytes, Duration patience)
      throws InterruptedException {
    if (!from.tryAcquire(bytes, patience.toNanos(), TimeUnit.NANOSECONDS)) {
      throw Problem.notNow("busy", "too many large requests are under way");
    }
    return bytes;
  }

  /** What one call holds. */
  final class Claim implements AutoCloseable {
    private int body;
    private int answer;
    private int page;
    private int context;

    /** The wait is short because the bodies that fill the room may be waiting for more of it. */
    void addToBody(int bytes) throws InterruptedException {
      body += take(free, bytes, SHORT_WAIT);
    }

    /** Takes the place of any earlier answer's. */
    void forAnswer(long bytes, Deadline deadline) throws InterruptedException {
      dropAnswer();
      if (bytes > FREE_ANSWER_BYTES) {
        answer = take(free, (int) Math.min(bytes, mostForAnswer), deadline.leftOr(SHORT_WAIT));
      }
    }

    void forContext(Tally live, Deadline deadline) throws InterruptedException {
      long bytes = live.bytes() + (long) live.messages() * BYTES_PER_MESSAGE;
      dropAnswer();
      if (bytes > FREE_CONTEXT_BYTES) {
        context =
            take(
                freeForContexts, (int) Math.min(bytes, mostForAnswer), deadline.leftOr(SHORT_WAIT));
      }
    }

    void dropAnswer() {
      free.release(answer);
      freeForContexts.release(context);
      answer = 0;
      context = 0;
    }

    /** For an answer that may come from the archive, and so is of unknown size. */
    void forPage(Deadline deadline) throws InterruptedException {
      page += take(freeForPages, Views.PAGE_BYTES, deadline.leftOr(SHORT_WAIT));
      forAnswer(Views.PAGE_BYTES, deadline);
    }

    boolean holdsAnswer() {
      return answer + context > 0;
    }

    @Override
    public void close() {
      dropAnswer();
      free.release(body);
      freeForPages.release(page);
      body = 0;
      page = 0;
    }
  }
}
